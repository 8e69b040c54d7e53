"""The two ways to tell a Transformer the order of tokens."""

import torch
from torch import Tensor, nn

from cpcc.spec import MAX_TURNS, ModelSpec


class Sinusoids(nn.Module):
    """Absolute positions, added to the input (section 4.1)."""

    table: Tensor

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__()
        width = spec.size.width
        periods = 10_000 ** (torch.arange(0, width, 2) / width)
        angles = torch.arange(MAX_TURNS * spec.row_tokens)[:, None] / periods
        self.register_buffer("table", torch.cat([angles.sin(), angles.cos()], 1), persistent=False)

    def mark(self, states: Tensor, positions: Tensor) -> Tensor:
        return states + self.table[positions]

    def bias(self, mask: Tensor, queries: Tensor, keys: Tensor, decoding: bool = False) -> Tensor:
        return mask


class Distances(nn.Module):
    """T5's relative positions, added to the scores of self-attention. Fine-tuning leaves them as they are."""

    table: Tensor
    """[encoder and decoder, key's position minus query's from `-reach` to `reach`, A]."""

    def __init__(self, reach: int, heads: int) -> None:
        super().__init__()
        self.reach = reach
        self.register_buffer("table", torch.zeros(2, 2 * reach + 1, heads))

    def mark(self, states: Tensor, positions: Tensor) -> Tensor:
        return states

    def bias(self, mask: Tensor, queries: Tensor, keys: Tensor, decoding: bool = False) -> Tensor:
        """`mask` plus each head's term for these positions [R, queries] and [R, keys]."""
        distances = (keys[:, None] - queries[..., None]).clamp(-self.reach, self.reach)
        terms = self.table[int(decoding), distances + self.reach].permute(0, 3, 1, 2)
        # CUDA's fused attention takes only a mask whose keys lie side by side.
        return mask + terms.to(mask.dtype).contiguous()


def position_scheme(spec: ModelSpec) -> Sinusoids | Distances:
    reach = spec.variant.max_distance
    return Distances(reach, spec.size.heads) if reach else Sinusoids(spec)
