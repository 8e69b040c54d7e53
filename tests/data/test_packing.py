import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data.packing import examples_per_row, pack


@given(st.lists(st.tuples(st.integers(1, 32), st.integers(1, 32), st.integers(1, 96)), min_size=1))
def test_every_example_is_in_one_row_that_has_room_for_it(lengths):
    lengths = np.array(lengths)
    rows = pack(lengths, (32, 32, 96))
    assert sorted(example for row in rows for example in row) == list(range(len(lengths)))
    for row in rows:
        assert 0 < len(row) <= examples_per_row(32)
        assert (lengths[row].sum(0) <= (32, 32, 96)).all()


def test_sentences_of_natural_lengths_fill_their_rows():
    random = np.random.default_rng(0)
    source = random.lognormal(3.15, 0.55, 3000).clip(3, 100)
    lengths = np.stack([source, (source * random.normal(1, 0.15, 3000)).clip(3, 100)], 1).astype(int)
    assert lengths.sum() / (len(pack(lengths, (128, 128))) * 256) > 0.96


def test_an_example_that_no_row_can_hold_is_an_error():
    with pytest.raises(ValueError, match="longer than a row"):
        pack(np.array([[3, 3], [3, 33]]), (32, 32))
