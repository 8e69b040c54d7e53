"""Beam search, with 16 tokens in and 16 out for everyone. Only ours reads text and history."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

import torch

import cpcc
from benchmarks import models, workload
from benchmarks.results import Row, expense
from cpcc import hardware
from cpcc.data.dialogues import Dialogue, Turn, languages_in
from cpcc.data.vocabulary import END

TOKENS, BEAMS, HISTORY_TURNS = 16, 4, 3
TURN_MILLISECONDS = 20
PEER_BATCH = 1050
"""Messages that a peer searches together, at most: the more, the faster."""

Sources = list[list[int]]
"""Each message's tokens, without END."""


class Work(NamedTuple):
    name: str
    dialogues: int
    turns: int
    repeats: int


TURN, BATCH = Work("one turn", 1, 1, 15), Work("a batch of 32", 32, 1, 3)
TEST_SET = Work("a test set", workload.TEST_DIALOGUES, workload.TEST_TURNS, 1)

Decoder = Callable[[Sources, Work], list[int]]
"""Translates, and returns how many tokens each translation took."""


def measure(scratch: Path) -> Iterator[Row]:
    if torch.cuda.is_available():
        yield from one_turn(scratch, "base")
        decoders = ours(scratch), transformers(scratch)
        for work, target in (BATCH, None), (TEST_SET, 4):
            own, peer = (milliseconds(scratch, decoder, work, time.perf_counter) for decoder in decoders)
            yield expense(f"{work.name}, cuda / transformers (ms)", own, peer, target)


def one_turn(scratch: Path, size: str) -> Iterator[Row]:
    work = f"{TURN.name}, {hardware.best_device().type}"
    own = milliseconds(scratch, ours(scratch, size=size), TURN, time.perf_counter)
    yield expense(f"{work} / the goal for an H100 (ms)", own, TURN_MILLISECONDS, 1)
    peer = milliseconds(scratch, transformers(scratch, size), TURN, time.perf_counter)
    yield expense(f"{work} / transformers (ms)", own, peer, 5)


def milliseconds(scratch: Path, decoder: Decoder, work: Work, clock: Callable[[], float]) -> float:
    """The median, after a round to warm up. Every round has new messages."""
    words, random, seconds = list(models.whole_words(scratch)), Random(work.name), []
    for _ in range(1 + work.repeats):
        sources = [random.choices(words, k=TOKENS - 1) for _ in range(work.dialogues * work.turns)]
        start = clock()
        lengths = decoder(sources, work)
        seconds.append(clock() - start)
        if lengths != [TOKENS] * len(sources):
            raise RuntimeError(f"translations took {sorted(set(lengths))} tokens, and not {TOKENS}")
    return 1000 * median(seconds[1:])


def ours(scratch: Path, system: str = "cpcc", size: str = "base") -> Decoder:
    translator, words = cpcc.load(models.ours(scratch, system, TOKENS, size)), models.whole_words(scratch)
    conversation, earlier = translator.conversation(), " ".join(list(words.values())[: TOKENS - 1])
    for _ in range(HISTORY_TURNS):
        conversation.remember("en", earlier, earlier)

    def decode(sources: Sources, work: Work) -> list[int]:
        texts = [" ".join(words[token] for token in source) for source in sources]
        if work == TURN:
            translations: list[str] = [conversation.translate("en", texts[0])]
        else:
            translations = translator.translate_online(_dialogues(texts, work.turns))
        return [len(translation.split()) + 1 for translation in translations]

    return decode


def _dialogues(texts: list[str], length: int) -> list[Dialogue]:
    sides = [languages_in(workload.DIRECTIONS[index % 2]) for index in range(len(texts))]
    turns = [Turn(own, own, other, texts[index], index=index) for index, (own, other) in enumerate(sides)]
    return [Dialogue(str(i), tuple(turns[i : i + length])) for i in range(0, len(turns), length)]


def transformers(scratch: Path, size: str = "base") -> Decoder:
    device = hardware.best_device()
    model: Any = models.marian(size, len(workload.corpus(scratch).vocabulary))
    model.to(device, torch.bfloat16 if hardware.has_bfloat16(device) else torch.float32).eval()

    def decode(sources: Sources, work: Work) -> list[int]:
        batches = torch.tensor([[*source, END] for source in sources], device=device).split(PEER_BATCH)
        settings = {"num_beams": BEAMS, "min_new_tokens": TOKENS, "max_new_tokens": TOKENS}
        return [len(ids) - 1 for batch in batches for ids in model.generate(batch, **settings).tolist()]

    return decode
