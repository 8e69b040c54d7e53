"""Splitting a message that is longer than anything the model was trained on."""

import re

from cpcc.data.contexts import input_tokens
from cpcc.data.vocabulary import Vocabulary

UNSPACED_LANGUAGES = {"ja", "zh"}
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[。！？])(?=[^。！？”」』）])")
_CLAUSE_END = re.compile(r"(?<=[,;:])\s+|(?<=[，；：、])(?=.)")
_WORD_END = re.compile(r"\s+")


def split_message(text: str, language: str, vocabulary: Vocabulary, max_tokens: int) -> list[list[int]]:
    """Pieces of at most `max_tokens`: the whole message, else its sentences, else parts of those."""

    def halves(part: str) -> list[list[int]]:
        tokens = input_tokens(vocabulary, part, language)
        if len(tokens) <= max_tokens:
            return [tokens] if tokens else []
        part = part.strip()
        middle = len(part) // 2
        ends = [[match.end() for match in pattern.finditer(part)] for pattern in (_CLAUSE_END, _WORD_END)]
        cut = min(ends[0] or ends[1] or [middle], key=lambda end: abs(end - middle))
        return halves(part[:cut]) + halves(part[cut:])

    fits = len(input_tokens(vocabulary, text, language)) <= max_tokens
    return [
        piece for sentence in ([text] if fits else _SENTENCE_END.split(text)) for piece in halves(sentence)
    ]


def join_pieces(pieces: list[str], language: str) -> str:
    """One line, whatever the pieces hold."""
    return " ".join(("" if language in UNSPACED_LANGUAGES else " ").join(pieces).split())
