"""The ways to tell a Transformer the order of tokens."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cpcc.spec import MAX_TURNS, ModelSpec


class Positions(nn.Module):
    """A scheme overrides one of the two methods. Fine-tuning leaves its `table` as it is."""

    table: Tensor

    def mark(self, states: Tensor, positions: Tensor, decoding: bool = False) -> Tensor:
        """The input [R, L, D] of the encoder or the decoder, from its words' embeddings."""
        return states

    def bias(self, mask: Tensor, queries: Tensor, keys: Tensor, decoding: bool = False) -> Tensor:
        """`mask` plus each head's term for these positions [R, queries] and [R, keys]."""
        return mask


class Sinusoids(Positions):
    """Absolute positions, added to the input (section 4.1)."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        width = spec.size.width
        first, span = (2, width - 2) if spec.variant.fairseq_sinusoids else (0, width)
        periods = 10_000 ** (torch.arange(0, width, 2) / span)
        angles = (first + torch.arange(MAX_TURNS * spec.row_tokens))[:, None] / periods
        self.register_buffer("table", torch.cat([angles.sin(), angles.cos()], 1), persistent=False)

    def mark(self, states: Tensor, positions: Tensor, decoding: bool = False) -> Tensor:
        return states + self.table[positions.clamp(max=len(self.table) - 1)]  # Padding counts on.


class Learned(Positions):
    """mBART's absolute positions and the norm after them. Each tensor has the encoder's and the decoder's."""

    gains: Tensor
    shifts: Tensor

    def __init__(self, length: int, width: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.zeros(2, length, width))
        self.register_buffer("gains", torch.ones(2, width))
        self.register_buffer("shifts", torch.zeros(2, width))

    def mark(self, states: Tensor, positions: Tensor, decoding: bool = False) -> Tensor:
        table, gain, shift = (both[int(decoding)] for both in (self.table, self.gains, self.shifts))
        states = states + table[positions.clamp(max=len(table) - 1)]
        return functional.layer_norm(states, gain.shape, gain, shift)


class Distances(Positions):
    """T5's relative positions, added to the scores of self-attention.

    The table is [encoder and decoder, key's position minus query's from `-reach` to `reach`, A].
    """

    def __init__(self, reach: int, heads: int) -> None:
        super().__init__()
        self.reach = reach
        self.register_buffer("table", torch.zeros(2, 2 * reach + 1, heads))

    def bias(self, mask: Tensor, queries: Tensor, keys: Tensor, decoding: bool = False) -> Tensor:
        distances = (keys[:, None] - queries[..., None]).clamp(-self.reach, self.reach)
        terms = self.table[int(decoding), distances + self.reach].permute(0, 3, 1, 2)
        # CUDA's fused attention takes only a mask whose keys lie side by side.
        return mask + terms.to(mask.dtype).contiguous()


def position_scheme(spec: ModelSpec) -> Positions:
    if reach := spec.variant.max_distance:
        return Distances(reach, spec.size.heads)
    if length := spec.variant.learned_positions:
        return Learned(length, spec.size.width)
    return Sinusoids(spec)
