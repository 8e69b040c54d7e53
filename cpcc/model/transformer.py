"""The sentence-level Transformer.

A chat system overrides some of `represent`, `encode_source`, `recall` and `refine`.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from cpcc.data.contexts import Context
from cpcc.model.layers import DecoderLayer, Dropout, EncoderLayer, sinusoids
from cpcc.model.streams import Batch, Stream, attention_mask, lookup, sentences
from cpcc.spec import MAX_TURNS, ModelSpec


class Draw(Enum):
    """Where a system's latents come from. Only the posterior reads the target."""

    PRIOR_MEAN = auto()
    PRIOR = auto()
    POSTERIOR = auto()


@dataclass
class Memory:
    """All that the decoder needs of a batch. Every tensor has one row for each of the batch's."""

    keys: list[Tensor]
    """The source as each decoder layer attends to it."""
    segments: Tensor
    roles: Tensor
    recalled: dict[str, Tensor]
    """What the system's `recall` returned."""

    def select(self, rows: Tensor) -> "Memory":
        recalled = {name: tensor[rows] for name, tensor in self.recalled.items()}
        return Memory([keys[rows] for keys in self.keys], self.segments[rows], self.roles[rows], recalled)


class Transformer(nn.Module):
    reads: ClassVar[tuple[Context, ...]] = ()
    """The contexts that the system takes from the history."""
    latent_names: tuple[str, ...] = ()
    """The columns of the `kl` that `recall` returns."""
    sinusoids: Tensor
    # A ModuleList forgets the type of its layers.
    encoder: Any
    decoder: Any

    def __init__(self, spec: ModelSpec, dropout: float = 0.0) -> None:
        super().__init__()
        self.spec = spec
        self.contexts = self.contexts_for(spec)
        size, pre_norm = spec.size, spec.norm == "pre"
        self.words = nn.Embedding(spec.vocabulary_size, size.width)
        nn.init.normal_(self.words.weight, std=size.width**-0.5)
        self.output_bias = nn.Parameter(torch.zeros(spec.vocabulary_size))
        self.register_buffer(
            "sinusoids", sinusoids(MAX_TURNS * spec.row_tokens, size.width), persistent=False
        )
        self.dropout = Dropout(dropout)
        self.encoder = nn.ModuleList(EncoderLayer(size, pre_norm, dropout) for _ in range(size.layers))
        self.decoder = nn.ModuleList(DecoderLayer(size, pre_norm, dropout) for _ in range(size.layers))
        self.encoder_norm = nn.LayerNorm(size.width) if pre_norm else nn.Identity()
        self.decoder_norm = nn.LayerNorm(size.width) if pre_norm else nn.Identity()

    @classmethod
    def contexts_for(cls, spec: ModelSpec) -> tuple[Context, ...]:
        return cls.reads if spec.context_turns else ()

    @property
    def device(self) -> torch.device:
        return self.output_bias.device

    def represent(self, stream: Stream) -> Tensor:
        """The input representation [R, L, D] (section 4.1)."""
        return self.words(stream.tokens) * self.spec.size.width**0.5 + self.sinusoids[stream.positions]

    def encode_source(self, batch: Batch, source: Stream) -> Tensor:
        """The states [R, S, D] that the decoder attends to."""
        return self.run_encoder(self.embed(source), source.segments)

    def recall(self, batch: Batch, source: Stream, states: Tensor, draw: Draw) -> dict[str, Tensor]:
        """What `refine` will need, by row. A `kl` entry [R, latents] joins the objective."""
        return {}

    def refine(self, states: Tensor, inputs: Stream, recalled: dict[str, Tensor]) -> Tensor:
        """Turns the decoder's top states [R, T, D] for its `inputs` into the output layer's input.

        Positions must not look at each other: in a search they are the beams of one step.
        """
        return states

    def embed(self, stream: Stream) -> Tensor:
        return self.dropout(self.represent(stream))

    def run_encoder(self, states: Tensor, segments: Tensor, from_layer: int = 0) -> Tensor:
        mask = attention_mask(segments, segments)
        for layer in self.encoder[from_layer:]:
            states = layer(states, mask)
        return self.encoder_norm(states)

    def encode(self, batch: Batch, draw: Draw = Draw.PRIOR_MEAN) -> Memory:
        source = sentences(batch, "source")
        states = self.encode_source(batch, source)
        keys = [layer.source_attention.keys(states) for layer in self.decoder]
        return Memory(keys, source.segments, batch["role"], self.recall(batch, source, states, draw))

    def decode(self, batch: Batch, memory: Memory) -> Tensor:
        """The states [R, T, D] that predict `batch["target"]`, each from the tokens before it."""
        target = sentences(batch, "target")
        first = lookup(batch["language"], target.segments)
        previous = target._replace(tokens=first.where(target.positions == 0, target.tokens.roll(1, 1)))
        mask = attention_mask(target.segments, target.segments, causal=True)
        source_mask = attention_mask(target.segments, memory.segments)
        states = self.embed(previous)
        for layer, keys in zip(self.decoder, memory.keys, strict=True):
            states = layer(states, mask, keys, source_mask)
        return self.refine(self.decoder_norm(states), previous, memory.recalled)

    def step(self, tokens: Tensor, memory: Memory, cache: Tensor | None) -> tuple[Tensor, Tensor]:
        """Decodes one more position of rows that hold one example each.

        `tokens` [R, beams] are the latest; `cache` [layers, R * beams, positions, 2D] has the keys of
        those before. Returns the next logits [R, beams, V] and the cache with one more position.
        """
        if cache is None:
            cache = memory.keys[0].new_zeros(len(self.decoder), tokens.numel(), 0, 2 * self.spec.size.width)
        zeros = torch.zeros_like(tokens)
        latest = Stream(tokens, zeros + 1, zeros + cache.shape[2], zeros + memory.roles, zeros)
        cache = functional.pad(cache, (0, 0, 0, 1))
        source_mask = attention_mask(latest.segments, memory.segments)
        states = self.embed(latest).view(tokens.numel(), 1, -1)
        for layer, keys, layer_cache in zip(self.decoder, memory.keys, cache, strict=True):
            states = layer(states, None, keys, source_mask, layer_cache)
        states = self.decoder_norm(states).view(*tokens.shape, -1)
        return self.logits(self.refine(states, latest, memory.recalled)), cache

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.words.weight, self.output_bias)
