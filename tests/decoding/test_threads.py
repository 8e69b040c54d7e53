import threading

import pytest
import torch
import toys

from cpcc.decoding import threads
from cpcc.decoding.translator import Translator
from cpcc.examples.contexts import with_reference_history


@pytest.fixture
def four_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(before)


def threads_of_a_new_thread():
    found = []
    thread = threading.Thread(target=lambda: found.append(torch.get_num_threads()))
    thread.start()
    thread.join()
    return found[0]


@pytest.mark.parametrize(("count", "each"), [(3, 4), (17, 2), (25, 1), (99, 1)])
def test_parts_share_the_threads_and_their_results_keep_their_order(four_threads, count, each):
    found = threads.side_by_side(
        lambda part: [(item, torch.get_num_threads()) for item in part], range(count)
    )
    assert found == [(item, each) for item in range(count)]
    assert torch.get_num_threads() == threads_of_a_new_thread() == 4


def test_a_thread_that_starts_during_a_search_has_all_the_threads(four_threads):
    started = threading.Barrier(2)

    def look(part):
        started.wait()
        return [threads_of_a_new_thread()] * len(part)

    assert threads.side_by_side(look, range(16)) == [4] * 16


def test_a_fault_in_a_part_reaches_the_caller(four_threads):
    with pytest.raises(ZeroDivisionError):
        threads.side_by_side(lambda part: [1 / item for item in part], range(32))


def test_a_batch_in_parts_has_the_translations_of_a_whole_one(trained, four_threads, monkeypatch):
    translator, messages = Translator.load([trained]), with_reference_history(toys.dialogues("test"))[:40]
    in_parts = translator.translate(messages)
    monkeypatch.setattr(threads, "MOST_PARTS", 1)
    assert translator.translate(messages) == in_parts and len(set(in_parts)) > 20
