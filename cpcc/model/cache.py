"""What the decoder's self-attention has seen so far in a search."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class Slots(NamedTuple):
    """One layer's part of the cache."""

    keys: Tensor
    """[R, 2A, slots, D / A]."""
    free: Tensor
    """The slot for each beam's new keys."""


class Cache:
    """A step writes one slot for each beam, and a slot never moves.

    A beam attends to all its row's slots, through a mask that shows only those of its own ancestors.
    Reordering the beams therefore reorders the mask alone.
    """

    def __init__(self, like: list[Tensor], beams: int, dtype: torch.dtype) -> None:
        """`like` has each layer's keys of the source, by head."""
        (rows, heads, _, width), device = like[0].shape, like[0].device
        self.keys = [torch.zeros(rows, heads, 0, width, dtype=dtype, device=device) for _ in like]
        self.mask = torch.zeros(rows, 1, beams, 0, dtype=dtype, device=device)
        self.slots = torch.arange(beams, device=device).repeat(rows, 1)
        """Where the next step writes [R, beams]. All rows are alike."""

    def extend(self, steps: int) -> None:
        slots = steps * self.slots.shape[1]
        self.keys = [functional.pad(keys, (0, 0, 0, slots)) for keys in self.keys]
        self.mask = functional.pad(self.mask, (0, slots), value=-math.inf)

    def in_use(self) -> slice:
        """The slots that the next step must read. A CUDA graph cannot change its shapes, and reads all."""
        return slice(int(self.slots[0, -1]) + 1 if self.slots.is_cpu else None)

    def reorder(self, parents: Tensor) -> None:
        """Each beam continues the one of its row that `parents` [R, beams] names."""
        self.mask.copy_(self.mask.gather(2, parents[:, None, :, None].expand_as(self.mask)))

    def tensors(self) -> list[Tensor]:
        return [*self.keys, self.mask, self.slots]
