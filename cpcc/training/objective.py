"""The objectives of section 4.5: label-smoothed cross-entropy, plus the latents' weighted KL divergences."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from cpcc.data.vocabulary import PAD
from cpcc.model.streams import Batch
from cpcc.model.transformer import Draw, Transformer


def cross_entropy(
    states: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The output layer and its loss in one pass, for `states` [N, D] and `targets` [N].

    Returns the summed plain loss, and the smoothed loss's gradients for `states`, `weight` and `bias`.
    Writing them out lets a compiler keep one [N, V] tensor where autograd would keep several.
    """
    logits = functional.linear(states, weight, bias)
    log_probabilities = logits.log_softmax(-1, dtype=torch.float32)
    targets = targets[:, None].long()
    real = targets != PAD
    loss = -(log_probabilities.gather(1, targets) * real).sum()
    excess = log_probabilities.exp() - smoothing / len(weight)
    is_target = torch.arange(len(weight), device=targets.device) == targets
    gradient = (torch.where(is_target, excess - (1 - smoothing), excess) * real).to(logits.dtype)
    return loss, gradient @ weight, gradient.T @ states, gradient.sum(0, dtype=torch.float32)


class Objective:
    def __init__(self, model: Transformer, smoothing: float, bfloat16: bool) -> None:
        self.model = model
        self.smoothing = smoothing
        self.bfloat16 = bfloat16
        self.cross_entropy: Callable[..., tuple[Tensor, ...]] = cross_entropy
        self.kl_weight = torch.zeros((), device=model.device)
        self.names = ("tokens", "loss", *(f"kl_{name}" for name in model.latent_names))

    def backward(self, batch: Batch) -> Tensor:
        """Adds the gradient of the batch's summed objective, and returns the sums that `names` lists."""
        model, targets = self.model, batch["target"].flatten()
        # Autocast's cache of weights would go stale inside a CUDA graph.
        with torch.autocast(model.device.type, torch.bfloat16, self.bfloat16, cache_enabled=False):
            memory = model.encode(batch, Draw.POSTERIOR)
            outputs = [model.decode(batch, memory).flatten(0, 1), model.words.weight, model.output_bias]
            with torch.no_grad():
                loss, *gradients = self.cross_entropy(*outputs, targets, self.smoothing)
        sums = torch.stack([(targets != PAD).sum(), loss])
        if model.latent_names:
            kl = memory.recalled["kl"].sum(0)
            outputs.append(kl)
            gradients.append(self.kl_weight.expand_as(kl))
            sums = torch.cat([sums, kl.detach()])
        torch.autograd.backward(outputs, gradients)
        return sums
