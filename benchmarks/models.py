"""Untrained models of the real sizes: ours, and the same shape in transformers."""

from functools import cache
from pathlib import Path

import torch
from transformers import MarianConfig, MarianMTModel

from benchmarks import workload
from cpcc.config import SIZES
from cpcc.data.vocabulary import END
from cpcc.model.folder import save_model, system_class
from cpcc.spec import ModelSpec

CERTAINTY = 300
"""In nats: enough to end a search at once, whatever the length penalty."""


@cache
def whole_words(scratch: Path) -> dict[int, str]:
    """The tokens that are a word by themselves."""
    vocabulary = workload.corpus(scratch).vocabulary
    texts = [vocabulary.decode([token]) for token in range(len(vocabulary))]
    encoded = enumerate(zip(texts, vocabulary.encode(texts), strict=True))
    return {token: text for token, (text, ids) in encoded if ids == [token] and text.isalpha()}


@torch.no_grad()
def ours(scratch: Path, system: str, tokens: int, size: str = "base") -> Path:
    """A model's folder. Its every translation is whole words and END, `tokens` in all.

    A search cannot be told a length, so the weights hold it: the layers are too weak to drown the
    position's sinusoid, and END's embedding points from the last position but one to the last.
    """
    corpus = workload.corpus(scratch)
    spec = ModelSpec(
        system=system,
        size=SIZES[size],
        directions=workload.DIRECTIONS,
        vocabulary_size=len(corpus.vocabulary),
        row_tokens=corpus.row_tokens,
    )
    torch.manual_seed(0)
    model = system_class(spec)(spec)
    for weight in model.parameters():
        weight.mul_(0.01 if weight.dim() > 1 else 1)
    states = model.decoder_norm(model.positions.mark(torch.zeros(spec.size.width), torch.arange(tokens)))
    direction = states[-1] - states[-2]
    last, earlier = states[-1] @ direction, (states[:-1] @ direction).max()
    scale = 2 * CERTAINTY / (last - earlier)
    model.words.weight[END] = scale * direction
    model.output_bias[:] = -20
    model.output_bias[list(whole_words(scratch))] = 0
    model.output_bias[END] = CERTAINTY - scale * last
    folder = scratch / f"{system}-{size}-{tokens}"
    save_model(model, corpus.vocabulary, folder)
    return folder


def marian(size_name: str, vocabulary_size: int) -> MarianMTModel:
    size = SIZES[size_name]
    shape = {"layers": size.layers, "attention_heads": size.heads, "ffn_dim": size.feed_forward}
    config = MarianConfig.from_dict(
        {f"{stack}_{name}": value for stack in ("encoder", "decoder") for name, value in shape.items()}
        | {"vocab_size": vocabulary_size, "d_model": size.width, "activation_function": "relu"}
        | dict.fromkeys(("pad_token_id", "decoder_start_token_id"), vocabulary_size - 1)
        | {"eos_token_id": END, "forced_eos_token_id": None, "scale_embedding": True}
    )
    return MarianMTModel(config)
