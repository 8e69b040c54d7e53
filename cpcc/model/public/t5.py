"""T5 and Flan-T5, which are told the direction in words."""

import base64
import json
from typing import Any

import langcodes
import torch
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from cpcc.data.dialogues import both_directions, languages_in
from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.model.layers import Attention
from cpcc.model.public.pieces import Pieces
from cpcc.model.public.weights import size_of, take, take_attention
from cpcc.model.transformer import Transformer
from cpcc.spec import ModelSpec, Variant


@torch.no_grad()
def convert(
    public: Any, tokenizer: Any, languages: tuple[str, str], row_tokens: int
) -> tuple[Transformer, Vocabulary]:
    config = public.config
    if config.feed_forward_proj not in ("relu", "gated-gelu"):
        raise CpccError(f"T5 with {config.feed_forward_proj} feed-forward layers cannot be loaded")
    splitter = _splitter(tokenizer)
    ids = {piece.piece: number for number, piece in enumerate(splitter.pieces)}
    pieces = Pieces(tokenizer, ids, config.decoder_start_token_id, languages)
    vocabulary = Vocabulary(pieces.splitter(splitter))

    inputs, outputs = public.shared.weight, public.lm_head.weight
    input_norm, output_norm = (float(words.norm(dim=1).mean()) for words in (inputs, outputs))
    variant = Variant(
        rms_norm=True,
        activation=config.feed_forward_proj,
        head_width=config.d_kv,
        max_distance=config.relative_attention_max_distance,
        tied_output=torch.equal(inputs, outputs),
        prompts={d: tuple(vocabulary.encode([_prompt(d)])[0]) for d in both_directions(languages)},
    )
    layers = {config.num_layers, config.num_decoder_layers}
    model = Transformer(
        ModelSpec(
            system="transformer",
            size=size_of(config.d_model, {config.num_heads}, {config.d_ff}, layers),
            variant=variant,
            directions=both_directions(languages),
            vocabulary_size=len(vocabulary),
            row_tokens=row_tokens,
        )
    )
    model.words.weight[:] = inputs[pieces.origins] / input_norm
    model.output_words.weight[:] = outputs[pieces.origins] / output_norm
    model.output_bias[:] = pieces.biases
    _take_layers(model, public)
    _shrink(model, input_norm * config.d_model**-0.5)
    scale = output_norm * (config.d_model**-0.5 if config.scale_decoder_outputs else 1)
    model.decoder_norm.get_parameter("weight").mul_(scale)
    return model, vocabulary


def _shrink(model: Transformer, factor: float) -> None:
    """T5's matrices are some 20 times as large as ours. Shrunk, they take the same learning rates.

    The states between layers shrink with them, and the norms make up for it inside each layer.
    """
    for name, weight in model.named_parameters():
        if name.startswith(("encoder", "decoder.")):
            weight.mul_(factor if "norm" in name else 1 / factor)


def _prompt(direction: str) -> str:
    source, target = (langcodes.get(language).display_name() for language in languages_in(direction))
    return f"translate {source} to {target}:"


def _splitter(tokenizer: Any) -> ModelProto:
    """The tokenizer as SentencePiece, without the sentinels of T5's own pretraining."""
    described = json.loads(tokenizer.backend_tokenizer.to_str())
    splitter = ModelProto()
    if normalizer := described["normalizer"]:
        splitter.normalizer_spec.precompiled_charsmap = base64.b64decode(normalizer["precompiled_charsmap"])
    for piece, score in described["model"]["vocab"]:
        if piece.startswith("<extra_id_"):
            break
        splitter.pieces.add(piece=piece, score=score)
    return splitter


def _take_layers(model: Transformer, public: Any) -> None:
    reach = model.spec.variant.max_distance or 0
    stacks = (
        (model.encoder, model.encoder_norm, public.encoder),
        (model.decoder, model.decoder_norm, public.decoder),
    )
    for table, (layers, norm, stack) in zip(model.positions.table, stacks, strict=True):
        biases = stack.block[0].layer[0].SelfAttention.compute_bias(reach + 1, 2 * reach + 1)
        table[:] = biases[0, :, reach].T
        take(norm, stack.final_layer_norm)
        for layer, block in zip(layers, stack.block, strict=True):
            own, *across, feed_forward = block.layer
            _take_attention(layer.attention, own.layer_norm, own.SelfAttention)
            for part in across:
                _take_attention(layer.source_attention, part.layer_norm, part.EncDecAttention)
            dense = feed_forward.DenseReluDense
            take(layer.feed_forward.norm, feed_forward.layer_norm)
            take(
                layer.feed_forward.expand, *(m for name, m in dense.named_children() if name.startswith("wi"))
            )
            take(layer.feed_forward.output, dense.wo)


def _take_attention(ours: Attention, norm: Any, theirs: Any) -> None:
    take_attention(ours, norm, theirs, "q k v o")
    # We divide the scores by this, and T5 does not.
    ours.project.weight[: ours.width] *= (ours.width / ours.heads) ** 0.5
