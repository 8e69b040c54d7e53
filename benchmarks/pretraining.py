"""`cpcc pretrain` beside transformers, whose batches are already sorted by length and on the device."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from benchmarks import jobs, models, workload
from benchmarks.results import Row, rate
from cpcc import hardware
from cpcc.data.corpus import Corpus
from cpcc.data.vocabulary import END, PAD


class Case(NamedTuple):
    size: str
    batch_tokens: int
    steps: int
    target: float
    """Times the speed of transformers as it comes."""
    compiled_target: float | None = None
    goal: float | None = None
    """In tokens a second, on an H100."""

    @property
    def name(self) -> str:
        return f"{self.size}-{self.batch_tokens}"

    @property
    def work(self) -> str:
        return (
            f"pretraining {self.size}, {self.batch_tokens:,} tokens an update, {hardware.best_device().type}"
        )


CASES = {
    "cuda": [
        Case("base", 32768, 300, target=3, compiled_target=2, goal=1e6),
        Case("base", 4096, 1200, target=5, goal=650e3),
        Case("big", 32768, 300, target=2),
    ],
    "cpu": [Case("base", 2048, 12, target=2)],
}
PEER_BATCHES = 40
"""At most. The peer has to warm up the shape of each."""
TOY = Case("tiny", 256, 6, target=1, compiled_target=1, goal=1e3)
"""For rehearsing. Neither side generates code, which would take minutes on a CPU."""


def measure(scratch: Path) -> Iterator[Row]:
    cases = CASES[hardware.best_device().type]
    # Ours come first, since the peer's GPU memory stays with this process.
    for case in cases:
        yield from beside_goal(scratch, case)
    for case in cases:
        yield from beside_peer(scratch, case, compiled=False)
        yield from beside_peer(scratch, case, compiled=True)


def beside_goal(scratch: Path, case: Case) -> Iterator[Row]:
    speed = ours(scratch, case)
    if case.goal:
        yield rate(f"{case.work} / the goal for an H100 (tokens/s)", speed, case.goal, 1)


def beside_peer(scratch: Path, case: Case, compiled: bool) -> Iterator[Row]:
    speed, peer = ours(scratch, case), _transformers(case, workload.corpus(scratch), compiled)
    name = f"{case.work} / transformers{', compiled' * compiled} (tokens/s)"
    yield rate(name, speed, peer, case.compiled_target if compiled else case.target)


def ours(scratch: Path, case: Case) -> float:
    """Compiled, as a long run is."""
    return jobs.tokens_per_second(
        scratch,
        "pretrain",
        case.name,
        f"--parallel={workload.parallel_text(scratch)}",
        f"--set=model.size={case.size}",
        "--set=data.held_out_pairs=1",
        steps=case.steps,
        batch_tokens=case.batch_tokens,
        compile=case != TOY,
    )


def _transformers(case: Case, corpus: Corpus, compiled: bool) -> float:
    device = hardware.best_device()
    hardware.keep_freed_memory()
    model: Any = models.marian(case.size, len(corpus.vocabulary))
    loss_of = _smoothed_loss
    if compiled:
        # Layer by layer and for changing shapes, since every batch has another.
        how: dict[str, Any] = {"dynamic": True, "backend": "eager" if case == TOY else "inductor"}
        torch._dynamo.config.recompile_limit = 64
        for layer in (*model.model.encoder.layers, *model.model.decoder.layers):
            layer.compile(**how)
        loss_of = torch.compile(_smoothed_loss, **how)
    optimizer = torch.optim.Adam(model.to(device).train().parameters(), 1e-4, fused=True)
    batches = [[side.to(device) for side in batch] for batch in _sorted_batches(corpus, case)]
    for _ in range(2):  # The first pass warms up every shape.
        start = time.perf_counter()
        for source, target in batches:
            with torch.autocast(device.type, torch.bfloat16, hardware.has_bfloat16(device)):
                previous = functional.pad(target[:, :-1], (1, 0), value=END)
                logits = model(source, source != PAD, decoder_input_ids=previous, use_cache=False).logits
                loss = loss_of(logits, target)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        loss.item()
        seconds = time.perf_counter() - start
    return sum(int((target != PAD).sum()) for _, target in batches) / seconds


def _smoothed_loss(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return functional.cross_entropy(
        logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=0.1
    )


def _sorted_batches(corpus: Corpus, case: Case) -> list[list[torch.Tensor]]:
    """Padded sources and targets, of the corpus's own sentences."""
    tokens = (side[side != PAD].astype(np.int64) for side in corpus.take(np.arange(len(corpus))))
    sides = [np.split(side, np.flatnonzero(side == END)[:-1] + 1) for side in tokens]
    groups: list[list[tuple[np.ndarray, ...]]] = [[]]
    for pair in sorted(zip(*sides, strict=True), key=lambda pair: (max(map(len, pair)), len(pair[1]))):
        if (len(groups[-1]) + 1) * max(map(len, pair)) > case.batch_tokens:
            groups.append([])
        groups[-1].append(pair)
    return [
        [pad_sequence([*map(torch.tensor, side)], batch_first=True) for side in zip(*group, strict=True)]
        for group in random.Random(0).sample(groups, min(case.steps // 3, PEER_BATCHES, len(groups)))
    ]
