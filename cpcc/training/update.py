"""One update of the weights, on any number of workers."""

from typing import Any

import numpy as np
import torch

from cpcc.config import StageConfig
from cpcc.data.contexts import Arrays
from cpcc.graphs import graphed
from cpcc.model.layers import Layer
from cpcc.model.streams import Batch, to_batch
from cpcc.model.transformer import Transformer
from cpcc.training.gradients import Gradients
from cpcc.training.objective import Objective
from cpcc.training.optimizer import build_optimizers, learning_rate


class Updater:
    def __init__(self, model: Transformer, stage: StageConfig, compiled: bool, bfloat16: bool) -> None:
        self.model, self.stage = model.train(), stage
        self._objective = Objective(model, stage.label_smoothing, bfloat16)
        self._optimizers = build_optimizers(model, stage, bfloat16)
        self._batch: Batch = {}

        self._gradients = Gradients(model, len(self._objective.names))
        self._totals = torch.zeros_like(self._gradients.sums, dtype=torch.float64)

        if compiled:
            self._compile()
        parts = [self._add_micro_batch, self._add_last_micro_batch, self._step_optimizers]
        self._add, self._add_last, self._apply = graphed(parts) if model.device.type == "cuda" else parts

    def update(self, step: int, micro_batches: dict[int, Arrays]) -> None:
        """Every rank must call this, with its own micro-batches by their number within the update."""
        self._objective.kl_weight.fill_(min(1, step / self.stage.kl_steps))
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"].fill_(learning_rate(self.stage, step, self.model.spec.size.width))
        for number, arrays in micro_batches.items():
            self._load(arrays)
            self._seed(step, number)
            (self._add_last if number == max(micro_batches) else self._add)()
        if not micro_batches:
            # NCCL wants an exchange captured by every rank or by none.
            self._add_last()
        self._apply()

    def close(self) -> None:
        """Drops the CUDA graphs, which NCCL waits for when it shuts down."""
        del self._add, self._add_last, self._apply

    def take_statistics(self) -> dict[str, float]:
        """Over all workers since the last call: target `tokens`, and the loss and each KL per token."""
        tokens, *sums = self._totals.tolist()
        self._totals.zero_()
        return dict(zip(self._objective.names, [tokens, *(value / tokens for value in sums)], strict=True))

    def has_finite_weights(self) -> bool:
        return bool(torch.nn.utils.get_total_norm(self.model.parameters()).isfinite())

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
        # A compiled embedding adds its gradients in an order that varies, and CPU runs repeat to the bit.
        if self.model.device.type == "cuda":
            self.model.embed = torch.compile(self.model.embed, dynamic=False)  # type: ignore[method-assign]

    def _load(self, arrays: Arrays) -> None:
        if not self._batch:
            self._batch = to_batch(arrays, self.model.device)
        pinned = self.model.device.type == "cuda"
        for name, tensor in to_batch(arrays, torch.device("cpu")).items():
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
        self._gradients.sums += self._objective.backward(self._batch)

    def _add_last_micro_batch(self) -> None:
        with self._gradients.exchanging():
            if self._batch:
                self._add_micro_batch()

    def _step_optimizers(self) -> None:
        gradients = self._gradients
        divisor = gradients.sums[0]
        if self.stage.max_gradient_norm:
            divisor = divisor.maximum(gradients.values.norm() / self.stage.max_gradient_norm)
        gradients.values /= divisor
        for optimizer in self._optimizers:
            optimizer.step()
        self._totals += gradients.sums
        gradients.buffer.zero_()
