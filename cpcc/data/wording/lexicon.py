"""Which words of a sentence pair translate each other, judged by how often they occur together."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

import regex

from cpcc.caches import text_cache
from cpcc.data.wording.grammar import grammar_of
from cpcc.data.wording.spans import UNSPACED

MIN_PAIRS = 3
MIN_DICE = 0.3
COMMON_WORDS, COMMON_SHARE = 60, 0.03
"""The most frequent words are mostly function words: this many or, in a small vocabulary, this share."""
_WORD = regex.compile(
    rf"(?V1)(?=([{UNSPACED}]{{2}})).|(?<![\w'’-])([\p{{L}}--[{UNSPACED}]]{{2,}}+)(?![\w'’-])"
)
"""In a script without spaces, any two letters in a row count as a word."""


class Link(NamedTuple):
    """The start and end of a word in the source, and of its translation in the target."""

    source: tuple[int, int]
    target: tuple[int, int]
    is_common: bool

    @property
    def places(self) -> list[tuple[int, int]]:
        return [self.source, self.target]


class Lexicon:
    """For one direction."""

    def __init__(self, pairs: Iterable[tuple[str, str]], languages: tuple[str, str]) -> None:
        self._shows_nouns = any(grammar_of(language).capitalises_nouns for language in languages)
        sources: Counter[str] = Counter()
        targets: Counter[str] = Counter()
        together: Counter[tuple[str, str]] = Counter()
        for source, target in pairs:
            said, written = single_words(source), single_words(target)
            sources.update(said.keys())
            targets.update(written.keys())
            together.update(product(said, written))
        common = sources.most_common(min(COMMON_WORDS, round(COMMON_SHARE * len(sources))))
        self._common = frozenset(word for word, _ in common)
        self._dice = {
            (said, written): dice
            for (said, written), count in together.items()
            if count >= MIN_PAIRS and (dice := 2 * count / (sources[said] + targets[written])) >= MIN_DICE
        }

    def links(self, source: str, target: str) -> list[Link]:
        """In the source's order. The surest are taken first, and a word that is copied is sure."""
        said, written = single_words(source), single_words(target)
        scores = [
            (1.0 if a == b else self._dice[a, b], a, b)
            for a, b in product(said, written)
            if a == b or (a, b) in self._dice
        ]
        links: list[Link] = []
        for _, a, b in sorted(scores, reverse=True):
            if not any(_overlap(said[a], link.source) or _overlap(written[b], link.target) for link in links):
                links.append(Link(said[a], written[b], a in self._common))
        return sorted(links)

    def terms(self, source: str, target: str) -> list[Link]:
        """The links of names and nouns, as far as capitals tell. Where they cannot, of any rarer words."""
        links = [link for link in self.links(source, target) if not link.is_common]

        def is_capitalised(link: Link) -> bool:
            sides = zip((source, target), link.places, strict=True)
            return any(start and text[start].isupper() for text, (start, _) in sides)

        return [*filter(is_capitalised, links)] or links * (not self._shows_nouns)


@text_cache
def single_words(text: str) -> Mapping[str, tuple[int, int]]:
    """The words that occur once, and their places."""
    found = [(match[match.lastindex].lower(), match.span(match.lastindex)) for match in _WORD.finditer(text)]
    counts = Counter(word for word, _ in found)
    return {word: place for word, place in found if counts[word] == 1}


def _overlap(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first[0] < second[1] and second[0] < first[1]
