"""The joint subword vocabulary, and the tokens that text can never produce."""

import io
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import sentencepiece

from cpcc.errors import CpccError

PAD, UNKNOWN, END, CLS, SEP = range(5)
FILE_NAME = "vocabulary.model"


def _language_tag(language: str) -> str:
    return f"<2{language}>"


class Vocabulary:
    """SentencePiece BPE with byte fallback and no normalisation, so any text decodes to itself."""

    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=proto)

    @classmethod
    def train(cls, sentences: Iterable[str], size: int, languages: Sequence[str]) -> Self:
        """`size` is an upper bound: little text yields fewer pieces."""
        proto = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(sentences),
                model_writer=proto,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                byte_fallback=True,
                normalization_rule_name="identity",
                pad_id=PAD,
                unk_id=UNKNOWN,
                eos_id=END,
                bos_id=-1,
                control_symbols=["[cls]", "[sep]", *map(_language_tag, languages)],
                minloglevel=2,
            )
        except RuntimeError as error:
            raise CpccError(f"data.vocabulary_size={size} does not suit this text: {error}") from None
        return cls(proto.getvalue())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / FILE_NAME).read_bytes())

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(self.proto)

    def __len__(self) -> int:
        return len(self._pieces)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Ids for each text, without an end token."""
        return self._pieces.encode(list(texts), num_threads=1)

    def decode(self, ids: Sequence[int]) -> str:
        return self._pieces.decode(list(ids))

    def language_token(self, language: str) -> int:
        """The decoder's first token, which tells it the language to write."""
        token = self._pieces.piece_to_id(_language_tag(language))
        if token == UNKNOWN:
            raise CpccError(f"the model's vocabulary was not made for the language '{language}'")
        return token

    @cached_property
    def unwritable_tokens(self) -> list[int]:
        """What a translation never holds: special tokens, and the bytes of control characters."""
        controls = (token for token in range(len(self)) if self._pieces.is_control(token))
        control_bytes = self._pieces.piece_to_id([f"<0x{byte:02X}>" for byte in (*range(32), 127)])
        return [UNKNOWN, *control_bytes, *(token for token in controls if token != END)]
