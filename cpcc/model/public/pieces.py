"""A public tokenizer's pieces, renumbered as our vocabularies are."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from torch import Tensor

from cpcc.data.vocabulary import language_tag

Kind = ModelProto.SentencePiece
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
BYTE_BIAS = -12.0
"""Bytes start as copies of the unknown token that are too improbable to be written, until they are learnt."""
NEVER = -1e4


class Pieces:
    """Adds what our systems need: [cls] and [sep], language tags, and bytes for unknown characters."""

    def __init__(self, tokenizer: Any, ids: Mapping[str, int], start: int, languages: Sequence[str]) -> None:
        """`start` is the id that the public decoder reads first."""
        pad, unknown, end = tokenizer.pad_token_id, tokenizer.unk_token_id, tokenizer.eos_token_id
        self._entries = [
            ("<pad>", Kind.CONTROL, pad, 0.0),
            ("<unk>", Kind.UNKNOWN, unknown, 0.0),
            ("</s>", Kind.CONTROL, end, 0.0),
            *((mark, Kind.CONTROL, end, NEVER) for mark in ("[cls]", "[sep]")),
            *((language_tag(language), Kind.CONTROL, start, NEVER) for language in languages),
            *((byte, Kind.BYTE, unknown, BYTE_BIAS) for byte in BYTES),
        ]
        taken = {piece for piece, *_ in self._entries}
        self._entries += [(piece, Kind.UNUSED, i, 0.0) for piece, i in ids.items() if piece not in taken]
        self.names, _, origins, biases = zip(*self._entries, strict=True)
        self.origins: Tensor = torch.tensor(origins)
        """For each of our ids, the public one whose weights it takes."""
        self.biases: Tensor = torch.tensor(biases)

    def splitter(self, public: ModelProto) -> bytes:
        """A SentencePiece model that splits text as `public` does, into our ids."""
        scores = {piece.piece: piece.score for piece in public.pieces if piece.type == Kind.NORMAL}
        ours = ModelProto(normalizer_spec=public.normalizer_spec)
        ours.trainer_spec.model_type = public.trainer_spec.model_type
        ours.trainer_spec.byte_fallback = True
        for piece, kind, *_ in self._entries:
            used = kind == Kind.UNUSED and piece in scores
            ours.pieces.add(piece=piece, score=scores.get(piece, NEVER), type=Kind.NORMAL if used else kind)
        return ours.SerializeToString()
