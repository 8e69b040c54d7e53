"""Cutting a message into pieces, when it is long or its translation has lost something."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from cpcc.data.cleaning import count_words
from cpcc.decoding.spans import Span, find_spans

WORDS_TOGETHER = 15
"""Longer messages translate better sentence by sentence. In shorter ones, each is the others' context."""

_SHORTENED = (
    "Mrs?|Ms|Dra?|St|vs|Nr|ca|bzw|ggf|inkl|evtl|Mme|Mlle|[Rr]éf|[Tt][ée]l|Sra?|Srta|Uds?|[Nn]úm|EE|UU"
)
_ABBREVIATION = rf"(?:(?<!\S)\d\d?|(?<![\w'])\p{{Latin}}|\b(?:{_SHORTENED}))\."
_SENTENCE_END = regex.compile(rf"(?<=[.!?][\"”)]?)(?<!{_ABBREVIATION}) |(?<=[。！？])(?=[^。！？”」』）])")
_BREAKS = [
    regex.compile(end) for end in (r"[,;:] |[，；：、](?=.)", " ", r"[^\0](?=\0)|\0(?=[^\0])", ".(?=.)")
]
"""Where to halve a sentence, best first: after a clause, after a word, beside a span, anywhere."""
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\uff00-\uffef]"


def has_words(text: str) -> bool:
    """Whether there is anything to translate, beside spans and punctuation."""
    return any(map(str.isalpha, _without_spans(text)))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def is_paragraph(text: str) -> bool:
    return count_words(text) > WORDS_TOGETHER and len(sentences(text)) > 1


def cut(text: str, lost: Sequence[Span] = ()) -> list[str]:
    """Shorter pieces: the sentences, or else the `lost` spans and the text around them, or else halves."""
    if len(pieces := sentences(text)) > 1:
        return pieces
    masked = _without_spans(text)
    # Brackets, a currency sign and the rest of a phone number stay with their span.
    runs = (run.span() for run in regex.finditer(r"[^\p{L} ]+", masked))
    cuts = [edge for a, b in runs if any(a <= span.start < b for span in lost) for edge in (a, b)]
    if not cuts:
        ends = next(filter(None, ([match.end() for match in end.finditer(masked)] for end in _BREAKS)))
        cuts = [min(ends, key=lambda end: abs(end - len(text) // 2))]
    return [piece for a, b in pairwise([0, *cuts, len(text)]) if (piece := text[a:b].strip())]


def join(pieces: Sequence[str], translations: Sequence[str]) -> str:
    """One line, without the full stop that a model puts after a piece from the middle of a sentence."""
    texts = [
        text.rstrip(".!?。！？") if piece[-1].isalnum() and place < len(pieces) else text
        for place, (piece, text) in enumerate(zip(pieces, translations, strict=False), 1)
    ]
    return " ".join(regex.sub(rf"(?<={_UNSPACED})\n|\n(?={_UNSPACED})", "", "\n".join(texts)).split())


def _without_spans(text: str) -> str:
    characters = list(text)
    for span in find_spans(text):
        characters[span.start : span.end] = "\0" * (span.end - span.start)
    return "".join(characters)
