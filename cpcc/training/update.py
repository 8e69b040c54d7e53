"""One update of the weights, on any number of workers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import distributed

from cpcc.config import StageConfig
from cpcc.data.contexts import Arrays
from cpcc.model.layers import Layer
from cpcc.model.streams import Batch, to_batch
from cpcc.model.transformer import Transformer
from cpcc.training.graphs import Graphed
from cpcc.training.objective import Objective
from cpcc.training.optimizer import build_optimizers, learning_rate


class Updater:
    """Gradients and statistics are sums in one buffer, so that workers exchange them in one call."""

    def __init__(self, model: Transformer, stage: StageConfig, compiled: bool, bfloat16: bool) -> None:
        self.model, self.stage = model.train(), stage
        self._objective = Objective(model, stage.label_smoothing, bfloat16)
        self._optimizers = build_optimizers(model, stage, bfloat16)
        self._batch: Batch = {}

        sizes = [parameter.numel() for parameter in model.parameters()]
        self._buffer = torch.zeros(sum(sizes) + len(self._objective.names), device=model.device)
        self._gradients, self._sums = self._buffer.split([sum(sizes), len(self._objective.names)])
        for parameter, gradient in zip(model.parameters(), self._gradients.split(sizes), strict=True):
            parameter.grad = gradient.view_as(parameter)
        self._totals = torch.zeros_like(self._sums, dtype=torch.float64)

        if compiled:
            self._compile()
        self._accumulate: Callable[[], None] = self._add_micro_batch
        self._apply: Callable[[], None] = self._step_optimizers
        if model.device.type == "cuda":
            self._accumulate, self._apply = Graphed(self._accumulate), Graphed(self._apply)

    def update(self, step: int, micro_batches: dict[int, Arrays]) -> None:
        """Every rank must call this, with its own micro-batches by their number within the update."""
        self._objective.kl_weight.fill_(min(1, step / self.stage.kl_steps))
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"].fill_(learning_rate(self.stage, step, self.model.spec.size.width))
        for number, arrays in micro_batches.items():
            self._load(arrays)
            self._seed(step, number)
            self._accumulate()
        if distributed.is_initialized():
            distributed.all_reduce(self._buffer)
        self._apply()

    def take_statistics(self) -> dict[str, float]:
        """Over all workers since the last call: target `tokens`, and the loss and each KL per token."""
        tokens, *sums = self._totals.tolist()
        self._totals.zero_()
        return dict(zip(self._objective.names, [tokens, *(value / tokens for value in sums)], strict=True))

    def state_dict(self) -> dict[str, Any]:
        moments = [optimizer.state_dict()["state"] for optimizer in self._optimizers]
        return {"weights": self.model.state_dict(), "moments": moments}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["weights"])
        for optimizer, moments in zip(self._optimizers, state["moments"], strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

    def _compile(self) -> None:
        """Layer by layer: equal layers share their code, which compiles far sooner than a whole model."""
        for module in self.model.modules():
            if isinstance(module, Layer):
                # Inductor's own random numbers are several times slower than PyTorch's on a CPU.
                module.compile(dynamic=False, options={"fallback_random": self.model.device.type == "cpu"})
        self._objective.cross_entropy = torch.compile(self._objective.cross_entropy, dynamic=False)
        # A compiled embedding adds its gradients in an order that varies, and CPU runs repeat to the bit.
        if self.model.device.type == "cuda":
            self.model.embed = torch.compile(self.model.embed, dynamic=False)  # type: ignore[method-assign]

    def _load(self, arrays: Arrays) -> None:
        if not self._batch:
            self._batch = to_batch(arrays, self.model.device)
        pinned = self.model.device.type == "cuda"
        for name, array in arrays.items():
            tensor = torch.tensor(array)
            self._batch[name].copy_(tensor.pin_memory() if pinned else tensor, non_blocking=True)

    def _seed(self, step: int, number: int) -> None:
        """Dropout and latent noise depend on the micro-batch, not on the worker that happens to run it."""
        device = self.model.device
        generator = (
            torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator
        )
        generator.manual_seed(
            int(np.random.SeedSequence([self.stage.seed, step, number]).generate_state(1)[0])
        )

    def _add_micro_batch(self) -> None:
        self._sums += self._objective.backward(self._batch)

    def _step_optimizers(self) -> None:
        divisor = self._sums[0]
        if self.stage.max_gradient_norm:
            divisor = divisor.maximum(self._gradients.norm() / self.stage.max_gradient_norm)
        self._gradients /= divisor
        for optimizer in self._optimizers:
            optimizer.step()
        self._totals += self._sums
        self._buffer.zero_()
