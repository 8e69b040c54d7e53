"""One worker's part in a planned run: training, and storing its checkpoints and its model."""

import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from cpcc.errors import CpccError
from cpcc.examples.contexts import Arrays
from cpcc.examples.feed import Feed
from cpcc.training import checkpoint, workers
from cpcc.training.loop import train
from cpcc_platform.data import feeding
from cpcc_platform.storage.location import Location
from cpcc_platform.storage.runs import RUN_FILE
from cpcc_platform.training.channel import Channel
from cpcc_platform.training.describing import system_metrics
from cpcc_platform.training.plans import Plan
from cpcc_platform.training.worker_data import OpenRows, prepare_training

log = logging.getLogger(__name__)

CHECKPOINTS_KEPT = 2
STUCK_SECONDS, WATCHED_UPDATES = 1800, 10
"""The longest that this many updates may take, with any compiling and validation."""


def work(plan: Plan, channel: Channel, device: torch.device) -> checkpoint.Progress:
    """Trains from the newest whole checkpoint, and publishes the best model at the end."""
    if not (plan.location / RUN_FILE).exists():
        raise CpccError(
            f"a worker's node cannot see {plan.root}; give a --root that all nodes share, or a URI"
        )
    checkpoints = plan.location / "checkpoints"
    resume = _newest_whole(checkpoints)
    progress = checkpoint.load_progress(resume) if resume else None
    if not (progress and progress.finished):
        training, open_rows = prepare_training(plan, channel, resume)
        host = _Host(open_rows, checkpoints, channel, device)
        progress = train(training, host, device, plan.init.fetch() if plan.init else None, resume)
    if progress.finished and workers.rank() == 0:
        _publish_best(plan, checkpoints.children()[-1], channel)
    return progress


def _publish_best(plan: Plan, last: Location, channel: Channel) -> None:
    progress = checkpoint.load_progress(last.fetch())
    best, model = progress.best, last.fetch() / checkpoint.BEST_MODEL
    if plan.init and progress.start and progress.is_worse_than_start:
        best, model = dict(zip(best, (*progress.start, 0), strict=True)), plan.init.fetch()
        log.warning(
            "Warning: fine-tuning took dev BLEU from %.2f down to %.2f, so the run's model is the one it "
            "started from. Try a lower learning_rate or more data. The fine-tuned one is at %s",
            *(progress.start[0], progress.best_bleu, last / checkpoint.BEST_MODEL),
        )
    channel.report(progress.step, best | {"train/seconds": progress.seconds})
    channel.store_metrics()
    with TemporaryDirectory() as scratch:
        plan.model.publish(shutil.copytree(model, Path(scratch, "model")))


@dataclass
class _Host:
    """Feeds the training loop, and takes its metrics and checkpoints. See `cpcc.training.loop.Host`."""

    open_rows: OpenRows
    checkpoints: Location
    channel: Channel
    device: torch.device

    def stream(self, feed: Feed, steps: range) -> Iterator[Arrays]:
        chunks = feeding.stream(self.open_rows, feed, steps)
        exchanges_on_gpus = self.device.type == "cuda" and workers.count() > 1
        return ending_if_stuck(chunks, self.channel.say) if exchanges_on_gpus else chunks

    def report(self, step: int, metrics: dict[str, float]) -> None:
        self.channel.report(step, metrics | system_metrics(self.device))

    def keep(self, step: int, folder: Path) -> None:
        # So a crash leaves no gap in a curve, and a worker that has outlived its driver writes nothing.
        self.channel.store_metrics()
        self.checkpoints.tidy()
        newest = self.checkpoints / f"step-{step:09}"
        newest.publish(folder)
        stored = self.checkpoints.children()
        # Any later one is damaged, or the run would have resumed from it.
        kept = [location for location in stored if location.name <= newest.name][-CHECKPOINTS_KEPT:]
        for location in set(stored) - set(kept):
            location.remove()

    def wants_to_stop(self) -> bool:
        return workers.rank() == 0 and self.channel.is_set("stop")


def ending_if_stuck(chunks: Iterator[Arrays], say: Callable[[str], None]) -> Iterator[Arrays]:
    """Passes the chunks on in pieces. If one is held too long, it ends the process, for a restart.

    NCCL's watchdog misses an exchange in a CUDA graph, and a call to a stuck GPU may never return. Ray's
    hang detector needs the program `ncclras`, and sees only ranks that disagree on their count of exchanges.
    """

    def end() -> None:
        try:
            say(f"worker {workers.rank()} has been stuck for {STUCK_SECONDS} s; try capture_exchange=false")
        finally:
            os._exit(1)

    pieces = (
        {name: array[start : start + WATCHED_UPDATES] for name, array in chunk.items()}
        for chunk in chunks
        for start in range(0, len(chunk["target"]), WATCHED_UPDATES)
    )
    for piece in pieces:
        timer = threading.Timer(STUCK_SECONDS, end)
        timer.daemon = True
        timer.start()
        try:
            yield piece
        finally:
            timer.cancel()


def _newest_whole(checkpoints: Location) -> Path | None:
    """The newest checkpoint that every rank can load. If there are only others, none is touched."""
    stored, fault = workers.gather(checkpoints.children())[0], None
    for location in reversed(stored):
        fault = next(filter(None, workers.gather(checkpoint.fault_in(location.fetch()))), None)
        if not fault:
            return location.fetch()
        if workers.rank() == 0:
            log.warning("Warning: %s cannot be loaded: %s", location, fault)
    if stored:
        raise CpccError(
            f"no checkpoint in {checkpoints} can be loaded ({fault}). If a later cpcc wrote them, "
            "use that one. To train from the start, remove that folder."
        )
    return None
