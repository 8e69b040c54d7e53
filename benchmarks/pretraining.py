"""`cpcc pretrain` beside transformers, whose batches are already sorted by length and on the device."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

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

    @property
    def name(self) -> str:
        return f"{self.size}-{self.batch_tokens}"


CASES = {
    "cuda": [Case("base", 32768, 600, 3), Case("base", 4096, 2400, 5), Case("big", 32768, 300, 2)],
    "cpu": [Case("base", 2048, 12, 2)],
}


def measure(scratch: Path) -> Iterator[Row]:
    device = hardware.best_device()
    # Ours come first, since the peer's GPU memory stays with this process.
    speeds = {case: ours(scratch, case) for case in CASES[device.type]}
    for case, speed in speeds.items():
        name = f"pretraining {case.size}, {case.batch_tokens:,} tokens an update, {device.type}"
        peer = _transformers(case, workload.corpus(scratch), device)
        yield rate(f"{name} / transformers (tokens/s)", speed, peer, case.target)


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
        compile=hardware.can_compile(hardware.best_device()),
    )


def _transformers(case: Case, corpus: Corpus, device: torch.device) -> float:
    hardware.keep_freed_memory()
    model: torch.nn.Module = models.marian(case.size, len(corpus.vocabulary))
    optimizer = torch.optim.Adam(model.to(device).train().parameters(), 1e-4, fused=True)
    batches = [[side.to(device) for side in batch] for batch in _sorted_batches(corpus, case)]
    for _ in range(2):  # The first pass warms up every shape.
        start = time.perf_counter()
        for source, target in batches:
            with torch.autocast(device.type, torch.bfloat16, hardware.has_bfloat16(device)):
                previous = functional.pad(target[:, :-1], (1, 0), value=END)
                logits = model(source, source != PAD, decoder_input_ids=previous, use_cache=False).logits
                loss = functional.cross_entropy(
                    logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=0.1
                )
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        loss.item()
        seconds = time.perf_counter() - start
    return sum(int((target != PAD).sum()) for _, target in batches) / seconds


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
        for group in random.Random(0).sample(groups, min(case.steps // 3, len(groups)))
    ]
