"""The Transformer's layers (sections 4.2 and 4.4). Masks come from `streams.attention_mask`."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from cpcc.config import Size


def linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.bias)
    return layer


def zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    return layer


def sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p and states.is_cpu):
            return super().forward(states)
        # Drawing numbers is most of the cost on a CPU, so each one serves four values.
        bits = torch.randint(-(2**63), 2**63 - 1, (states.numel() // 4,)).view(torch.int16).view_as(states)
        return states * (bits >= round(self.p * 2**16) - 2**15) / (1 - self.p)


class _Relu(torch.autograd.Function):
    """For PyTorch's ReLU the compiler stores a mask, which on a CPU costs as much as the layer's products."""

    @staticmethod
    def forward(ctx: Any, states: Tensor) -> Tensor:
        ctx.save_for_backward(output := states.relu())
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return gradient * ctx.saved_tensors[0].sign()


class Residual(nn.Module):
    """What surrounds a sub-layer `f`: `after(x, f(before(x)))`."""

    def __init__(self, width: int, pre_norm: bool, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)
        self.pre_norm = pre_norm

    def before(self, states: Tensor) -> Tensor:
        return self.norm(states) if self.pre_norm else states

    def after(self, states: Tensor, change: Tensor) -> Tensor:
        states = states + self.dropout(change)
        return states if self.pre_norm else self.norm(states)


class FeedForward(Residual):
    def __init__(self, size: Size, pre_norm: bool, dropout: float) -> None:
        super().__init__(size.width, pre_norm, dropout)
        self.expand = linear(size.width, size.feed_forward)
        self.output = linear(size.feed_forward, size.width)

    def forward(self, states: Tensor) -> Tensor:
        return self.after(states, self.output(_Relu.apply(self.expand(self.before(states)))))


class Attention(Residual):
    """`keys` always means keys and values side by side, [R, L, 2D]."""

    def __init__(self, size: Size, pre_norm: bool, dropout: float) -> None:
        super().__init__(size.width, pre_norm, dropout)
        self.width, self.heads = size.width, size.heads
        self.project = linear(size.width, 3 * size.width)
        self.output = linear(size.width, size.width)

    def keys(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.project.weight[self.width :], self.project.bias[self.width :])

    def within(self, states: Tensor, mask: Tensor | None, cache: Tensor | None = None) -> Tensor:
        """Self-attention. A `cache` holds earlier positions' keys, and takes the new ones at its end."""
        queries, keys = self.project(self.before(states)).split([self.width, 2 * self.width], -1)
        if cache is not None:
            cache[:, -1:] = keys
            keys = cache
        return self.after(states, self._attend(queries, keys, mask))

    def across(self, states: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """Consecutive rows of `states` may share a row of `keys`, as the beams of one sentence do."""
        weight, bias = self.project.weight[: self.width], self.project.bias[: self.width]
        queries = functional.linear(self.before(states), weight, bias).view(len(keys), -1, self.width)
        return self.after(states, self._attend(queries, keys, mask).view_as(states))

    def _attend(self, queries: Tensor, keys: Tensor, mask: Tensor | None) -> Tensor:
        q, k, v = (x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in (queries, *keys.chunk(2, -1)))
        if self.training and q.is_cpu and mask is not None:
            # On rows this short, PyTorch's fused CPU kernel takes over twice as long to train.
            attended = (q * q.shape[-1] ** -0.5 @ k.mT + mask).softmax(-1) @ v
        else:
            attended = functional.scaled_dot_product_attention(q, k, v, mask)
        return self.output(attended.transpose(1, 2).flatten(2))


class Layer(nn.Module):
    def __init__(self, size: Size, pre_norm: bool, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(size, pre_norm, dropout)
        self.feed_forward = FeedForward(size, pre_norm, dropout)


class EncoderLayer(Layer):
    @classmethod
    def identity(cls, size: Size, dropout: float) -> Self:
        """A layer that starts out changing nothing, so that adding it costs a pretrained model nothing."""
        layer = cls(size, True, dropout)
        zeroed(layer.attention.output)
        zeroed(layer.feed_forward.output)
        return layer

    def keys(self, states: Tensor) -> Tensor:
        """All that the layer needs of positions whose own output nobody reads."""
        return self.attention.keys(self.attention.before(states))

    def forward(self, states: Tensor, mask: Tensor, keys: Tensor | None = None) -> Tensor:
        """`states` attend to `keys` or, without them, to each other."""
        if keys is None:
            return self.feed_forward(self.attention.within(states, mask))
        return self.feed_forward(self.attention.across(states, keys, mask))


class DecoderLayer(Layer):
    def __init__(self, size: Size, pre_norm: bool, dropout: float) -> None:
        super().__init__(size, pre_norm, dropout)
        self.source_attention = Attention(size, pre_norm, dropout)

    def forward(
        self,
        states: Tensor,
        mask: Tensor | None,
        keys: Tensor,
        keys_mask: Tensor,
        cache: Tensor | None = None,
    ) -> Tensor:
        states = self.attention.within(states, mask, cache)
        return self.feed_forward(self.source_attention.across(states, keys, keys_mask))
