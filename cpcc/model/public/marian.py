"""Marian (OPUS-MT): a model for one direction, which splits each language's text in its own way."""

from typing import Any

import langcodes
import torch
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.model.public.pieces import Pieces
from cpcc.model.public.weights import size_of, take, take_attention
from cpcc.model.transformer import Transformer
from cpcc.spec import ModelSpec, Variant

PROJECTIONS = "q_proj k_proj v_proj out_proj"


@torch.no_grad()
def convert(
    public: Any, tokenizer: Any, languages: tuple[str, str], row_tokens: int
) -> tuple[Transformer, Vocabulary]:
    config = public.config
    if tokenizer.separate_vocabs or not config.share_encoder_decoder_embeddings:
        raise CpccError(
            "this Marian model has a vocabulary for each side, and only a joint one can be loaded"
        )
    source, target = _direction(tokenizer, languages)
    pieces = Pieces(tokenizer, tokenizer.encoder, config.decoder_start_token_id, languages)
    reader, writer = (
        ModelProto.FromString(splitter.serialized_model_proto())
        for splitter in (tokenizer.spm_source, tokenizer.spm_target)
    )
    # Normalised references would teach it to write Chinese with ASCII commas.
    writer.normalizer_spec.ClearField("precompiled_charsmap")
    vocabulary = Vocabulary(pieces.splitter(writer), {source: pieces.splitter(reader)})
    tags = _tags(tokenizer, target)
    inputs, outputs = public.model.shared.weight, public.lm_head.weight
    variant = Variant(
        activation=config.activation_function.replace("swish", "silu"),
        tied_output=config.scale_embedding and torch.equal(inputs, outputs),
        prompts={f"{source}-{target}": (pieces.names.index(tags[0]),)} if tags else {},
    )
    size = size_of(
        config.d_model,
        {config.encoder_attention_heads, config.decoder_attention_heads},
        {config.encoder_ffn_dim, config.decoder_ffn_dim},
        {config.encoder_layers, config.decoder_layers},
    )
    model = Transformer(
        ModelSpec(
            system="transformer",
            size=size,
            norm="post",
            variant=variant,
            directions=(f"{source}-{target}",),
            vocabulary_size=len(vocabulary),
            row_tokens=row_tokens,
        )
    )
    model.words.weight[:] = inputs[pieces.origins] * (1 if config.scale_embedding else config.d_model**-0.5)
    model.output_words.weight[:] = outputs[pieces.origins]
    model.output_bias[:] = public.final_logits_bias[0, pieces.origins] + pieces.biases
    theirs = [*public.model.encoder.layers, *public.model.decoder.layers]
    for layer, their in zip([*model.encoder, *model.decoder], theirs, strict=True):
        take_attention(layer.attention, their.self_attn_layer_norm, their.self_attn, PROJECTIONS)
        take(layer.feed_forward.norm, their.final_layer_norm)
        take(layer.feed_forward.expand, their.fc1)
        take(layer.feed_forward.output, their.fc2)
    for layer, their in zip(model.decoder, public.model.decoder.layers, strict=True):
        take_attention(layer.source_attention, their.encoder_attn_layer_norm, their.encoder_attn, PROJECTIONS)
    return model, vocabulary


def _direction(tokenizer: Any, languages: tuple[str, str]) -> tuple[str, str]:
    """The order of `languages` that the model translates in."""
    reads, writes = tokenizer.source_lang or "", tokenizer.target_lang or ""
    for source, target in (languages, languages[::-1]):
        if _names(reads, source) and (_names(writes, target) or _tags(tokenizer, target)):
            return source, target
    raise CpccError(
        f"this model translates '{reads}' into '{writes}', by its tokenizer_config.json, "
        f"but the dialogues are in {' and '.join(languages)}"
    )


def _tags(tokenizer: Any, language: str) -> list[str]:
    """The pieces such as `>>deu<<` that tell a model of several languages to write this one, best first."""
    tags = (piece for piece in tokenizer.encoder if piece.startswith(">>") and piece.endswith("<<"))
    fitting = [tag for tag in tags if _names(tag[2:-2], language)]
    return sorted(fitting, key=lambda tag: (langcodes.tag_distance(tag[2:-2], language), "_" in tag))


def _names(code: str, language: str) -> bool:
    """As `de`, `deu` and `cmn_Hans` name German and Chinese, the last in its usual script."""
    return langcodes.tag_is_valid(code) and langcodes.tag_distance(code, language) < 5
