"""One update of the weights, on any number of workers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from cpcc.examples.contexts import Arrays
from cpcc.examples.repacking import repacked
from cpcc.model.streams import Batch, to_batch
from cpcc.model.transformer import Draw, Transformer
from cpcc.schedule import Stage
from cpcc.training.adapters import unfrozen
from cpcc.training.gradients import Gradients
from cpcc.training.objective import Objective
from cpcc.training.optimizer import build_optimizers, learning_rate


class Parts(NamedTuple):
    """What an update is made of. Each works in place, so that a CUDA graph can stand in for it."""

    add: Callable[[], None]
    """Adds the loaded micro-batch's gradient."""
    add_and_exchange: Callable[[], None]
    """The same for a rank's last micro-batch, and sums the gradients of all ranks."""
    apply: Callable[[], None]


def copied_to_cpu(state: dict[str, Any]) -> dict[str, Any]:
    return tree_map_only(torch.Tensor, lambda tensor: tensor.to("cpu", copy=True), state)


class Updater:
    def __init__(self, model: Transformer, stage: Stage, bfloat16: bool) -> None:
        self.model, self.stage = model.train(), stage
        self._objective = Objective(model, stage.label_smoothing, bfloat16)
        self.gradients = Gradients(model, len(self._objective.names))
        self._optimizers = build_optimizers(model, stage, bfloat16)
        self._batch: Batch = {}
        self.repacks = False
        """Whether to cut the padding out of each micro-batch. The fast path needs its fixed shapes."""
        self._totals = torch.zeros_like(self.gradients.sums, dtype=torch.float64)
        self.parts = Parts(self.add_micro_batch, self._add_and_exchange, self._apply)

    def update(self, step: int, micro_batches: dict[int, Arrays]) -> None:
        """Every rank must call this, with its own micro-batches by their number within the update."""
        for number, arrays in micro_batches.items():
            self.load(arrays)
            self.prepare(step, number)
            (self.parts.add_and_exchange if number == max(micro_batches) else self.parts.add)()
        if not micro_batches:
            self.prepare(step)
            self.parts.add_and_exchange()
        self.parts.apply()

    def load(self, arrays: Arrays) -> None:
        device = self.model.device
        if self.repacks or not self._batch:
            self._batch = to_batch(repacked(arrays) if self.repacks else arrays, device)
            return
        for name, tensor in to_batch(arrays, torch.device("cpu")).items():
            self._batch[name].copy_(
                tensor if device.type == "cpu" else tensor.pin_memory(), non_blocking=True
            )

    def prepare(self, step: int, number: int = 0) -> None:
        """Sets the step's rates. Dropout and latent noise depend on the micro-batch, not on its worker."""
        self._objective.kl_weight.fill_(min(1, step / self.stage.kl_steps))
        rate = self._optimizers[0].param_groups[0]["lr"]  # All groups share this tensor.
        rate.fill_(learning_rate(self.stage, step, self.model.spec.size.width))
        device = self.model.device
        generator = (
            torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator
        )
        generator.manual_seed(
            int(np.random.SeedSequence([self.stage.seed, step, number]).generate_state(1)[0])
        )

    def add_micro_batch(self, draw: Draw = Draw.POSTERIOR) -> None:
        if self._batch:
            self.gradients.sums += self._objective.backward(self._batch, draw)

    def replay(
        self,
        add: Callable[[], None],
        apply: Callable[[], None],
        add_and_exchange: Callable[[], None] | None = None,
    ) -> None:
        """Takes CUDA graphs for the parts. Without one of its own, the exchange follows the backward pass."""

        def add_then_exchange() -> None:
            with self.gradients.exchanging():
                add()

        self.parts = Parts(add, add_and_exchange or add_then_exchange, apply)

    def close(self) -> None:
        """Drops the CUDA graphs, which NCCL waits for when it shuts down."""
        del self.parts

    def take_statistics(self) -> dict[str, float]:
        """Over all workers since the last call: target `tokens`, and the loss and each KL per token."""
        tokens, *sums = self._totals.tolist()
        self._totals.zero_()
        return dict(zip(self._objective.names, [tokens, *(value / tokens for value in sums)], strict=True))

    def has_finite_weights(self) -> bool:
        return bool(torch.nn.utils.get_total_norm(self.gradients.learnt).isfinite())

    def state_dict(self) -> dict[str, Any]:
        """A copy, on the CPU, without the frozen weights."""
        moments = [optimizer.state_dict()["state"] for optimizer in self._optimizers]
        return copied_to_cpu({"weights": unfrozen(self.model), "moments": moments})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """In place, as CUDA graphs may hold the tensors. Forgets any gradient and statistics."""
        for name, weight in unfrozen(self.model).items():
            weight.copy_(state["weights"][name])
        for optimizer, moments in zip(self._optimizers, state["moments"], strict=True):
            for parameter, tensors in optimizer.state_dict()["state"].items():
                for name, tensor in tensors.items():
                    tensor.copy_(moments[parameter][name])
        self.gradients.buffer.zero_()
        self._totals.zero_()

    def _add_and_exchange(self) -> None:
        with self.gradients.exchanging():
            self.add_micro_batch()

    def _apply(self) -> None:
        gradients = self.gradients
        divisor = gradients.sums[0].clamp(min=1)
        if self.stage.max_gradient_norm:
            divisor = divisor.maximum(gradients.values.norm() / self.stage.max_gradient_norm)
        gradients.values /= divisor
        for optimizer in self._optimizers:
            optimizer.step()
        self._totals += gradients.sums
        gradients.buffer.zero_()
