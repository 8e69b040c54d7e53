"""The training loop. Every worker runs it."""

import copy
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch

from cpcc import hardware
from cpcc.config import SearchConfig, StageConfig
from cpcc.data.contexts import Arrays
from cpcc.data.dialogues import Dialogue
from cpcc.data.feed import Feed
from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.model.folder import load_model, start_from, system_class
from cpcc.model.transformer import Transformer
from cpcc.spec import ModelSpec
from cpcc.training import checkpoint, workers
from cpcc.training.checkpoint import Progress
from cpcc.training.optimizer import learning_rate
from cpcc.training.update import Updater
from cpcc.training.validation import validate

MAX_MICRO_BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}
GPU_BYTES_PER_ACTIVATION = 400
"""For each target position, layer and unit of width, with room for the contexts."""
GPU_BYTES_PER_LOGIT = 24
COMPILE_FROM_WORK = {"cpu": 4e13, "cuda": 3e14}
"""Target tokens times parameters, from which a run is compiled. Compiling takes about a minute, once."""


@dataclass(frozen=True)
class Training:
    spec: ModelSpec
    vocabulary: Vocabulary
    stage: StageConfig
    dev: Sequence[Dialogue]
    search: SearchConfig


class Host(Protocol):
    """What the loop asks of the platform that runs it."""

    def stream(self, feed: Feed, steps: range) -> Iterator[Arrays]:
        """What `feed.load` gives for `steps`, counted from 0, in chunks of any size."""

    def report(self, step: int, metrics: dict[str, float]) -> None:
        """Called on rank 0 only."""

    def keep(self, step: int, folder: Path) -> None:
        """Stores a checkpoint, which it may move. Called on rank 0 only, on a thread of its own."""

    def wants_to_stop(self) -> bool:
        """Whether to write a checkpoint and return early."""


def train(
    training: Training, host: Host, device: torch.device, init: Path | None = None, resume: Path | None = None
) -> Progress:
    """Starts from the model folder `init`, or goes on from the checkpoint `resume`."""
    stage = training.stage
    hardware.keep_freed_memory()
    torch.manual_seed(stage.seed)
    model = system_class(training.spec)(training.spec, stage.dropout)
    if init:
        start_from(model, init)
    # Validation's shapes keep changing, so it runs on a copy that is never compiled.
    plain = copy.deepcopy(model).to(device).eval()
    best = load_model(resume / checkpoint.BEST_MODEL)[0] if resume else copy.deepcopy(model)
    progress = _choose_path(training, model.to(device), resume)
    updater = Updater(model, stage, progress.compiled, progress.bfloat16)
    if resume:
        updater.load_state_dict(checkpoint.load_state(resume))
    report = host.report if workers.rank() == 0 else lambda step, metrics: None

    clock = time.perf_counter()
    with closing(updater), closing(checkpoint.Writer(training.vocabulary, host.keep)) as writer:
        for micro_batches in _updates(host, _feed(training, device), range(progress.step, stage.steps)):
            step = progress.step = progress.step + 1
            updater.update(step, micro_batches)

            validating = step % stage.validate_steps == 0 or step == stage.steps
            saving = validating or step % stage.checkpoint_steps == 0
            if not saving and step % stage.log_steps:
                continue
            report(step, _training_metrics(training, updater, step, clock))
            stopping = any(workers.gather(host.wants_to_stop()))

            if validating:
                plain.load_state_dict(model.state_dict())
                scores = validate(plain, training.vocabulary, training.dev, training.search)
                if progress.record(scores["bleu"], stage):
                    best.load_state_dict(model.state_dict())
                report(step, {f"dev/{name}": value for name, value in scores.items()} | progress.best)
            progress.seconds += time.perf_counter() - clock
            if (saving or stopping) and workers.rank() == 0:
                writer.write(progress, updater.state_dict(), best)
            if stopping or progress.finished:
                break
            clock = time.perf_counter()
    return progress


def _choose_path(training: Training, model: Transformer, resume: Path | None) -> Progress:
    """Rounding differs between the paths, so a resumed run stays on its own where the machine allows."""
    stage, device = training.stage, model.device
    compiler, bfloat16 = hardware.can_compile(device), hardware.has_bfloat16(device)
    work = stage.steps * stage.batch_tokens * sum(parameter.numel() for parameter in model.parameters())
    fresh = Progress(compiled=work > COMPILE_FROM_WORK[device.type], bfloat16=True)
    progress = checkpoint.load_progress(resume) if resume else fresh
    progress.compiled = progress.compiled and compiler if stage.compile is None else stage.compile
    progress.bfloat16 = progress.bfloat16 and bfloat16 if stage.bfloat16 is None else stage.bfloat16
    return progress


def _feed(training: Training, device: torch.device) -> Feed:
    stage, spec = training.stage, training.spec
    limit = stage.micro_batch_tokens or MAX_MICRO_BATCH_TOKENS[device.type]
    if device.type == "cuda" and not stage.micro_batch_tokens:
        per_token = GPU_BYTES_PER_ACTIVATION * spec.size.layers * spec.size.width
        per_token += GPU_BYTES_PER_LOGIT * spec.vocabulary_size
        limit = min(limit, torch.cuda.get_device_properties(device).total_memory // per_token)
    update_rows = math.ceil(stage.batch_tokens / spec.row_tokens)
    micro_batches = math.ceil(update_rows / max(1, limit // spec.row_tokens))
    if not stage.micro_batch_tokens:
        micro_batches += -micro_batches % workers.count()
    return Feed(
        stage.seed, update_rows, math.ceil(update_rows / micro_batches), workers.rank(), workers.count()
    )


def _updates(host: Host, feed: Feed, steps: range) -> Iterator[dict[int, Arrays]]:
    if not feed.micro_batches:
        yield from ({} for _ in steps)
        return
    for chunk in host.stream(feed, steps):
        for step in range(len(chunk["target"])):
            yield {
                number: {name: array[step, i] for name, array in chunk.items()}
                for i, number in enumerate(feed.micro_batches)
            }


def _training_metrics(training: Training, updater: Updater, step: int, since: float) -> dict[str, float]:
    metrics = updater.take_statistics()
    # The loss precedes the update, which may itself have spoilt the weights.
    if not (all(map(math.isfinite, metrics.values())) and updater.has_finite_weights()):
        raise CpccError(f"the loss is no longer finite at step {step}; try a lower learning_rate")
    metrics["tokens_per_second"] = metrics.pop("tokens") / (time.perf_counter() - since)
    metrics["learning_rate"] = learning_rate(training.stage, step, training.spec.size.width)
    return {f"train/{name}": value for name, value in metrics.items()}
