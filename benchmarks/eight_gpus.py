"""An estimate for eight GPUs, from the time of a step on one and the size of the gradient."""

from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks import pretraining
from benchmarks.results import Row, rate
from cpcc.model.folder import load_model

GPUS = 8
LINK_BYTES_PER_SECOND = 300e9
"""Assumed, and not measured: what an all-reduce gets from NVLink."""


def measure(scratch: Path) -> Iterator[Row]:
    for case in pretraining.CASES["cuda"] if torch.cuda.is_available() else []:
        yield estimate(scratch, case)


def estimate(scratch: Path, case: pretraining.Case) -> Row:
    """Each GPU takes the whole of the case's batch, and none of a ring's exchange overlaps with the step."""
    speed = pretraining.ours(scratch, case)
    model, _ = load_model(scratch / "runs" / case.name / "model")
    gradient_bytes = sum(weight.nbytes for weight in model.parameters())
    exchange = 2 * (GPUS - 1) / GPUS * gradient_bytes / LINK_BYTES_PER_SECOND
    together = GPUS * case.batch_tokens / (case.batch_tokens / speed + exchange)
    name = f"ESTIMATE: pretraining {case.size} on {GPUS} GPUs, {case.batch_tokens:,} tokens each"
    return rate(f"{name} / {GPUS} times one GPU (tokens/s)", together, GPUS * speed, None)
