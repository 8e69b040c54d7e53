"""Copying a public model's sub-layers into ours."""

import torch
from torch import nn

from cpcc.config import Size
from cpcc.errors import CpccError
from cpcc.model.layers import Attention


def size_of(width: int, heads: set[int], feed_forward: set[int], layers: set[int]) -> Size:
    """Each set holds the encoder's value and the decoder's."""
    if len(heads) + len(feed_forward) + len(layers) > 3:
        raise CpccError("this model's encoder and decoder differ in size, and ours cannot")
    return Size(width=width, heads=heads.pop(), feed_forward=feed_forward.pop(), layers=layers.pop())


def take(ours: nn.Module, *theirs: nn.Module) -> None:
    """Several matrices are stacked. Where theirs have no bias, ours stays at zero."""
    states = [module.state_dict() for module in theirs]
    ours.load_state_dict({name: torch.cat([s[name] for s in states]) for name in states[0]}, strict=False)


def take_attention(ours: Attention, norm: nn.Module, theirs: nn.Module, names: str) -> None:
    """`names` are those of the query, key, value and output projections."""
    *inputs, output = map(theirs.get_submodule, names.split())
    take(ours.norm, norm)
    take(ours.project, *inputs)
    take(ours.output, output)
