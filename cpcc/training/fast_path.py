"""Switching on each part of the fast path, if on every rank it builds and agrees with the plain one."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from cpcc import fallback, hardware
from cpcc.examples.contexts import Arrays
from cpcc.graphs import Recorder
from cpcc.model.transformer import Draw
from cpcc.training import workers
from cpcc.training.update import Updater

TOLERANCE = 0.25
"""The relative error allowed in a layer's gradient. Rounding to bfloat16 alone causes 5% in t5-small."""
NEGLIGIBLE = 0.01
"""A layer's gradient counts as at least this share of the whole, since a tiny one is mostly rounding."""


class FastPath(NamedTuple):
    """The fields have the names of their settings."""

    compile: bool
    cuda_graphs: bool
    capture_exchange: bool

    def __str__(self) -> str:
        return ", ".join(PARTS[name] for name in self._fields if getattr(self, name)) or "the plain path"


PARTS = {
    "compile": "compiled layers",
    "cuda_graphs": "CUDA graphs",
    "capture_exchange": "a captured exchange",
}


def switch_on(updater: Updater, wanted: FastPath, micro_batches: dict[int, Arrays]) -> FastPath:
    """Returns the parts that passed, and leaves the weights and optimisers as they were.

    All ranks must call this. What may fail on one rank alone never waits for the others.
    """
    if not any(wanted):
        return wanted
    state = updater.state_dict()
    for arrays in list(micro_batches.values())[:1]:
        updater.load(arrays)
    compiled = wanted.compile and _passes("compile", lambda: _compile(updater))
    if wanted.compile and not compiled:
        updater.model.compile_layers(False)
    graphs = exchange = False
    if wanted.cuda_graphs:
        graphs, exchange = _record(updater, wanted.capture_exchange and workers.count() > 1, state)
    updater.load_state_dict(state)
    return FastPath(compiled, graphs, exchange)


def _passes(part: str, attempt: Callable[[], object]) -> bool:
    faults = workers.gather(fallback.fault_of(attempt))
    failed = [f"On worker {rank}: {fault}" for rank, fault in enumerate(faults) if fault]
    if failed and workers.rank() == 0:
        fallback.announce(PARTS[part], part, failed[0])
    return not failed


def _compile(updater: Updater) -> None:
    """Compiled code draws other random numbers, so both sides run without any."""
    model = updater.model
    try:
        model.eval()
        expected = _gradients(updater, lambda: updater.add_micro_batch(Draw.POSTERIOR_MEAN))
    finally:
        model.train()
    model.compile_layers(True)
    with model.dropping_nothing():
        _compare(_gradients(updater, lambda: updater.add_micro_batch(Draw.POSTERIOR_MEAN)), expected)


def _record(updater: Updater, with_exchange: bool, state: dict[str, object]) -> tuple[bool, bool]:
    """Whether the updater now replays graphs, and whether the gradients' exchange is in one."""
    plain, recorder = updater.parts, Recorder()
    recorded: dict[str, Callable[[], None]] = {}

    def weights_change(add: Callable[[], None], apply: Callable[[], None]) -> Tensor:
        """Only its size, since Adam gives a gradient that is mere rounding a full step, either way."""
        updater.load_state_dict(state)
        before = torch.nn.utils.parameters_to_vector(updater.gradients.learnt).detach()
        _gradients(updater, add)
        apply()
        return (torch.nn.utils.parameters_to_vector(updater.gradients.learnt).detach() - before).norm()

    def record_alone() -> None:
        # Recorded for another step than is compared, so that a stale rate or seed would show.
        updater.prepare(step=2)
        recorder.warm_up(plain.add)
        recorder.warm_up(plain.apply)
        recorded.update(add=recorder.record(plain.add), apply=recorder.record(plain.apply))
        updater.load_state_dict(state)
        _compare(_gradients(updater, recorded["add"]), _gradients(updater, plain.add))
        changes = weights_change(recorded["add"], recorded["apply"]), weights_change(plain.add, plain.apply)
        _compare([changes[0]], [changes[1]])

    if not _passes("cuda_graphs", record_alone):
        return False, False
    updater.replay(recorded["add"], recorded["apply"])
    if not with_exchange:
        return True, False

    updater.load_state_dict(state)
    recorder.warm_up(plain.add_and_exchange)
    if not _passes("capture_exchange", lambda: recorded.update(last=recorder.record(plain.add_and_exchange))):
        return True, False
    found = _gradients(updater, recorded["last"])
    hardware.wait_for(updater.model.device)
    expected = _gradients(updater, plain.add_and_exchange)
    if not _passes("capture_exchange", lambda: _compare(found, expected)):
        return True, False
    updater.replay(recorded["add"], recorded["apply"], recorded["last"])
    return True, True


def _gradients(updater: Updater, add: Callable[[], None]) -> list[Tensor]:
    """What `add` gives for the loaded micro-batch, layer by layer."""
    updater.gradients.buffer.zero_()
    updater.prepare(step=1)
    add()
    return [bucket.clone() for bucket in updater.gradients.by_layer()]


def _compare(found: list[Tensor], expected: list[Tensor]) -> None:
    sizes = torch.stack([part.norm() for part in expected])
    errors = torch.stack([(a - b).norm() for a, b in zip(found, expected, strict=True)])
    worst = float((errors / sizes.clamp(min=max(NEGLIGIBLE * float(sizes.norm()), 1e-30))).max())
    if not worst <= TOLERANCE:
        raise fallback.DisagreementError(f"its result differs from the plain path's by {worst:.0%}")
