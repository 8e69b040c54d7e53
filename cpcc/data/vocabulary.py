"""The joint subword vocabulary, and the tokens that text can never produce."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import sentencepiece

from cpcc.data.languages import language_of
from cpcc.errors import CpccError

PAD, UNKNOWN, END, CLS, SEP = range(5)
FILE_NAME = "vocabulary.model"
ANY_SOURCE = "source"
"""In place of a language, names the way to split what is to be translated."""
SLOTS = "".join(map(chr, range(0xFDD0, 0xFDE0)))
"""Characters that stand for what is not translated. Their tokens are the bytes of control characters,
which every vocabulary has and no normalised text holds."""
STAND_INS = "XYZQWKVJ()[]{}<>"
"""What a model that was never taught the slots reads and writes in their place."""
_SLOT_BYTES = "".join(map(chr, range(0x10, 0x20)))
_TO_SLOTS = str.maketrans(_SLOT_BYTES, SLOTS)


def language_tag(language: str) -> str:
    return f"<2{language}>"


class Vocabulary:
    """SentencePiece with byte fallback. A language may have its own way to split text into the same ids."""

    def __init__(self, proto: bytes, splitters: Mapping[str, bytes] | None = None) -> None:
        self.proto = proto
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self._splitters = {
            language_of(language) or language: sentencepiece.SentencePieceProcessor(model_proto=own)
            for language, own in (splitters or {}).items()
        }
        self._writable: dict[str, bool] = {}

    @classmethod
    def train(cls, sentences: Iterable[str], size: int, languages: Sequence[str]) -> Self:
        """BPE without normalisation, so that any text decodes to itself. `size` is an upper bound."""
        # Given whole sentences, the trainer holds several copies of them, only to count their words.
        words = Counter(word for sentence in sentences for word in sentence.split())
        proto = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(f"{word}\t{count}" for word, count in words.items()),
                input_format="tsv",
                model_writer=proto,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                byte_fallback=True,
                split_digits=True,
                normalization_rule_name="identity",
                pad_id=PAD,
                unk_id=UNKNOWN,
                eos_id=END,
                bos_id=-1,
                control_symbols=["[cls]", "[sep]", *map(language_tag, languages)],
                minloglevel=2,
            )
        except RuntimeError as error:
            raise CpccError(f"data.vocabulary_size={size} does not suit this text: {error}") from None
        return cls(proto.getvalue())

    @classmethod
    def load(cls, folder: Path) -> Self:
        splitters = {path.name.split(".")[0]: path.read_bytes() for path in folder.glob(f"*.{FILE_NAME}")}
        return cls((folder / FILE_NAME).read_bytes(), splitters)

    def save(self, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(self.proto)
        for language, splitter in self._splitters.items():
            (folder / f"{language}.{FILE_NAME}").write_bytes(splitter.serialized_model_proto())

    def __len__(self) -> int:
        return len(self._pieces)

    def encode(self, texts: Sequence[str], language: str = "", is_source: bool = False) -> list[list[int]]:
        """Ids for each text, without an end token."""
        return self._splitter(language, is_source).encode(list(texts), num_threads=1)

    def encode_one(self, text: str, language: str, is_source: bool = False) -> list[int]:
        """For a list, SentencePiece starts a thread, which takes longer than encoding a sentence does."""
        return self._splitter(language, is_source).encode(text)

    def _splitter(self, language: str, is_source: bool) -> sentencepiece.SentencePieceProcessor:
        usual = self._splitters.get(ANY_SOURCE, self._pieces) if is_source else self._pieces
        return self._splitters.get(language, usual)

    def encode_with_slots(self, text: str, language: str, is_source: bool = False) -> list[int]:
        """As `encode_one`, with one token for each slot in place of its three bytes."""
        tokens: list[int] = []
        for token in self.encode_one(text, language, is_source):
            tokens.append(token)
            if (slot := self._slot_spellings.get(tuple(tokens[-3:]))) is not None:
                tokens[-3:] = [slot]
        return tokens

    def decode(self, ids: Sequence[int]) -> str:
        return self._pieces.decode(list(ids)).translate(_TO_SLOTS)

    def can_write(self, text: str) -> bool:
        """Whether each of the text's characters has a piece."""
        for character in set(text) - self._writable.keys():
            self._writable[character] = character == " " or self._pieces.piece_to_id(character) != UNKNOWN
        return all(map(self._writable.__getitem__, text))

    @property
    def reserved_tokens(self) -> int:
        """How many come before the first piece of text: the special tokens, the tags and the bytes."""
        return self._byte_tokens(b"\xff")[0] + 1

    @cached_property
    def slot_tokens(self) -> list[int]:
        return self._byte_tokens(_SLOT_BYTES.encode())

    @cached_property
    def stand_in_tokens(self) -> list[int]:
        return [
            self._pieces.piece_to_id(text) if self.can_write(text) else self._byte_tokens(text.encode())[0]
            for text in STAND_INS
        ]

    @cached_property
    def _slot_spellings(self) -> dict[tuple[int, ...], int]:
        spellings = (tuple(self._byte_tokens(slot.encode())) for slot in SLOTS)
        return dict(zip(spellings, self.slot_tokens, strict=True))

    def _byte_tokens(self, data: bytes) -> list[int]:
        return self._pieces.piece_to_id([f"<0x{byte:02X}>" for byte in data])

    def byte_share(self, texts: Sequence[str], language: str) -> float:
        """The share of tokens that are bytes of a character for which there is no piece."""
        tokens = [token for text in self.encode(texts, language) for token in text]
        return sum(map(self._pieces.is_byte, tokens)) / max(len(tokens), 1)

    def language_token(self, language: str) -> int:
        """The decoder's first token, which tells it the language to write."""
        if language not in self._language_tokens:
            raise CpccError(f"the model's vocabulary was not made for the language '{language}'")
        return self._language_tokens[language]

    @cached_property
    def _language_tokens(self) -> dict[str, int]:
        """A stored vocabulary may spell a language with another of its codes, such as `cmn` or `tl`."""
        controls = filter(self._pieces.is_control, range(len(self)))
        tags = {self._pieces.id_to_piece(token): token for token in controls}
        codes = {tag[2:-1]: token for tag, token in tags.items() if tag == language_tag(tag[2:-1])}
        return {language_of(code) or code: token for code, token in codes.items()}

    @cached_property
    def unwritable_tokens(self) -> list[int]:
        """What a translation never holds: special tokens, and the bytes of control characters."""
        controls = (token for token in range(len(self)) if self._pieces.is_control(token))
        control_bytes = self._byte_tokens(bytes([*range(32), 127]))
        return [UNKNOWN, *control_bytes, *(token for token in controls if token != END)]
