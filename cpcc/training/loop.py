"""The training loop. Every worker runs it."""

import copy
import logging
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

import torch

from cpcc import hardware
from cpcc.config import SearchConfig
from cpcc.data.dialogues import Dialogue
from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.examples.contexts import Arrays
from cpcc.examples.feed import Feed
from cpcc.model.folder import load_model, start_from, system_class
from cpcc.model.layers import Layer
from cpcc.model.transformer import Transformer
from cpcc.schedule import Stage
from cpcc.spec import ModelSpec
from cpcc.training import adapters, checkpoint, sizing, workers
from cpcc.training.checkpoint import Progress
from cpcc.training.fast_path import FastPath, switch_on
from cpcc.training.optimizer import learning_rate
from cpcc.training.update import Updater, copied_to_cpu
from cpcc.training.validation import validate

log = logging.getLogger(__name__)

TIMED_SECONDS = 5
"""A run's expected time comes from its updates in this long a stretch, after the first update."""


@dataclass(frozen=True)
class Training:
    spec: ModelSpec
    vocabulary: Vocabulary
    stage: Stage
    dev: Sequence[Dialogue]
    search: SearchConfig
    validates_start: bool = False
    """Whether to score the model that training starts from, as it is."""

    def validate(self, model: Transformer) -> dict[str, float]:
        return validate(model, self.vocabulary, self.dev, self.search, self.stage.select_by)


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
    report = host.report if workers.rank() == 0 else lambda step, metrics: None
    start = None
    if init and training.validates_start and not resume:
        start = _validate_start(training, init, device)
    if start:
        report(0, {f"dev/{name}": value for name, value in start.items()})
    model, plain = _models(training, device, init)
    best = checkpoint.load_best(resume) if resume else copied_to_cpu(adapters.unfrozen(model))
    progress, updater, updates = _set_up(training, host, model, resume)
    if start:
        progress.start = start["bleu"], start["score"]

    clock = time.perf_counter()
    with closing(updater), closing(checkpoint.Writer(model, training.vocabulary, host.keep)) as writer:
        for micro_batches in _timed(updates, stage.steps - progress.step, device):
            step = progress.step = progress.step + 1
            updater.update(step, micro_batches)

            validating = step % stage.validate_steps == 0 or step == stage.steps
            saving = validating or step % stage.checkpoint_steps == 0
            if not saving and step % stage.log_steps:
                continue
            report(step, _training_metrics(training, updater, step, clock))
            stopping = any(workers.gather(host.wants_to_stop()))

            if validating:
                with adapters.merged_in_place(model):
                    scores = training.validate(plain)
                if progress.record(scores, stage):
                    best = copied_to_cpu(adapters.unfrozen(model))
                report(step, {f"dev/{name}": value for name, value in scores.items()} | progress.best)
            progress.seconds += time.perf_counter() - clock
            if (saving or stopping) and workers.rank() == 0:
                writer.write(progress, updater.state_dict(), best)
            if stopping or progress.finished:
                break
            clock = time.perf_counter()
    return progress


def _validate_start(training: Training, init: Path, device: torch.device) -> dict[str, float] | None:
    """The starting model's scores in the run's own directions. None if it does not serve them all."""
    model, directions = load_model(init)[0], training.spec.directions
    if not set(directions) <= set(model.spec.directions):
        return None
    model.spec = model.spec.model_copy(update={"directions": directions})
    return training.validate(model.to(device))


def _models(training: Training, device: torch.device, init: Path | None) -> tuple[Transformer, Transformer]:
    """The model to train, and a twin that shares its weights but has no adapters and is never compiled.

    Validation runs on the twin, since its shapes keep changing.
    """
    stage = training.stage
    torch.manual_seed(stage.seed)
    model = system_class(training.spec)(training.spec, stage.dropout)
    if init:
        start_from(model, init)
    model.to(device)
    plain = copy.deepcopy(model, {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())})
    if stage.lora_rank:
        adapters.adapt(model, stage.lora_rank, training.vocabulary.reserved_tokens)
    for layer in model.modules():
        if isinstance(layer, Layer):
            layer.recomputes = stage.recompute
    return model, plain.eval()


def _set_up(
    training: Training, host: Host, model: Transformer, resume: Path | None
) -> tuple[Progress, Updater, Iterator[dict[int, Arrays]]]:
    """Chooses the precision and the path, and checks that path on the first of the updates it returns."""
    stage, device = training.stage, model.device
    progress = sizing.starting_progress(stage, model, checkpoint.load_progress(resume) if resume else None)
    names = Counter(workers.gather(hardware.describe(device)))
    devices = " and ".join(f"{count} x {name}" for name, count in names.items())
    precision = "bfloat16" if progress.bfloat16 else "float32"
    _say(f"training on {devices}, in {precision}, with torch {torch.__version__}")
    updater = Updater(model, stage, progress.bfloat16)
    if resume:
        updater.load_state_dict(checkpoint.load_state(resume))
    updates = _updates(host, sizing.feed_for(stage, training.spec, device), range(progress.step, stage.steps))
    first = next(updates)
    graphs = stage.cuda_graphs and device.type == "cuda"
    path = switch_on(updater, FastPath(progress.compiled, graphs, graphs and stage.capture_exchange), first)
    progress.compiled = path.compile
    updater.repacks = progress.may_repack and sizing.may_repack(device, progress.bfloat16) and not any(path)
    _say(f"using {path}")
    return progress, updater, chain([first], updates)


def _timed[T](updates: Iterator[T], count: int, device: torch.device) -> Iterator[T]:
    """Passes on the `count` updates, and says how long they will take as soon as that shows."""
    yield from islice(updates, 1)
    hardware.wait_for(device)
    start = time.perf_counter()
    for done, update in enumerate(updates, 1):
        yield update
        if time.perf_counter() - start > TIMED_SECONDS:
            hardware.wait_for(device)
            seconds = (time.perf_counter() - start) / done * count
            _say(
                f"{count:,} updates should take about {timedelta(seconds=round(seconds))}, without validation"
            )
            break
    yield from updates


def _say(text: str) -> None:
    if workers.rank() == 0:
        log.info(text)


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
    hardware.wait_for(updater.model.device)
    metrics = updater.take_statistics()
    # The loss precedes the update, which may itself have spoilt the weights.
    if not (all(map(math.isfinite, metrics.values())) and updater.has_finite_weights()):
        raise CpccError(f"the loss is no longer finite at step {step}; try a lower learning_rate")
    metrics["tokens_per_second"] = metrics.pop("tokens") / (time.perf_counter() - since)
    metrics["learning_rate"] = learning_rate(training.stage, step, training.spec.size.width)
    return {f"train/{name}": value for name, value in metrics.items()}
