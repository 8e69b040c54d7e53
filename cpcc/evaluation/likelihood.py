"""How probable a model finds given translations."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cpcc.data.vocabulary import PAD
from cpcc.examples.contexts import Examples, Message, collate
from cpcc.model.streams import to_batch
from cpcc.model.transformer import Draw, Transformer

CPU_BATCH_SIZE, GPU_BATCH_SIZE = 16, 32
ALIKE_TOKENS = 12
"""Sources whose lengths are this close share batches. Cues make those lengths differ from the targets'."""
SCORED_TOGETHER = 128
"""Tokens. A whole batch's logits are so large that mapping their memory takes as long as their softmax."""


@torch.inference_mode()
def measure(
    model: Transformer, examples: Examples, messages: Sequence[Message], draw: Draw = Draw.PRIOR_MEAN
) -> dict[str, np.ndarray]:
    """For each message: its reference's `tokens`, their summed `loss` in nats, and each latent's `kl_...`.

    As in training, a message or reference that is longer than a row counts for nothing.
    """
    built = [examples.to_learn(message) for message in messages]
    lengths = [(len(each["source"]), len(each["target"])) for each in built]
    order = [
        number
        for number, (source, target) in enumerate(lengths)
        if max(source - model.spec.cue_tokens, target) <= model.spec.row_tokens
    ]
    order.sort(key=lambda number: (lengths[number][0] // ALIKE_TOKENS, lengths[number][1]))
    names = ["tokens", "loss", *(f"kl_{name}" for name in model.latent_names)]
    sums = np.zeros((len(names), len(messages)))
    size = CPU_BATCH_SIZE if model.device.type == "cpu" else GPU_BATCH_SIZE
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        batch = to_batch(collate([[built[i]] for i in chosen]), model.device)
        memory, targets = model.encode(batch, draw), batch["target"].long()
        losses = _losses(model, model.decode(batch, memory), targets)
        kl = memory.recalled["kl"].unbind(1) if model.latent_names else ()
        sums[:, chosen] = torch.stack([(targets != PAD).sum(1), losses.sum(1), *kl]).cpu().numpy()
    return dict(zip(names, sums, strict=True))


def _losses(model: Transformer, states: Tensor, targets: Tensor) -> Tensor:
    """Of each target token [R, T]. Padding has none, and stays out of the output layer."""
    is_token = targets != PAD
    parts = zip(*(each[is_token].split(SCORED_TOGETHER) for each in (states, targets)), strict=True)
    losses = torch.cat([functional.cross_entropy(model.logits(a), b, reduction="none") for a, b in parts])
    return losses.new_zeros(targets.shape).masked_scatter_(is_token, losses)
