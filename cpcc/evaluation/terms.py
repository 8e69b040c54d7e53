"""Whether a term keeps its translation from turn to turn. Co-occurrence stands in for a word aligner."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

import regex

from cpcc.data.cleaning import normalize
from cpcc.data.dialogues import Dialogue, in_file_order
from cpcc.data.languages import goes_by_character

MAX_DIALOGUE_SHARE = 0.2
"""A word that is in more of the dialogues than this belongs to the language, and not to a topic."""

Word = tuple[str, str]
"""A language, and the text."""


def term_repeats(dialogues: Sequence[Dialogue], translations: Sequence[str]) -> dict[str, list[bool]]:
    """By direction, for each term that a message repeats: whether it is translated as it last was."""
    turns = in_file_order(dialogues)
    sides = {
        turn: (_words(turn.source, turn.source_language), _words(line, turn.target_language))
        for turn, line in zip(turns, translations, strict=True)
    }
    places: dict[Word, set[int]] = defaultdict(set)
    for turn, (typed, translated) in sides.items():
        for word in typed | translated:
            places[word].add(turn.index)
    spread = Counter(
        word for d in dialogues for word in {w for turn in d.turns for side in sides[turn] for w in side}
    )

    @cache
    def dice(term: Word, word: Word) -> float:
        return 2 * len(places[term] & places[word]) / (len(places[term]) + len(places[word]))

    def is_kept(term: Word, before: set[Word], now: set[Word]) -> bool:
        best = max((dice(term, word) for word in before), default=0)
        return any(dice(term, word) == best for word in before & now)

    repeats: dict[str, list[bool]] = defaultdict(list)
    for dialogue in dialogues:
        last_beside: dict[Word, set[Word]] = {}
        for turn in dialogue.turns:
            typed, translated = sides[turn]
            terms = (word for word in typed if spread[word] <= MAX_DIALOGUE_SHARE * len(dialogues))
            repeats[turn.direction] += [
                is_kept(term, last_beside[term], translated) for term in terms if term in last_beside
            ]
            last_beside |= dict.fromkeys(typed, translated) | dict.fromkeys(translated, typed)
    return repeats


@lru_cache(maxsize=2**13)
def _words(text: str, language: str) -> set[Word]:
    text = normalize(text, language).casefold()
    if goes_by_character(language):
        return {(language, pair) for pair in regex.findall(r"[\p{L}\p{M}]{2}", text, overlapped=True)}
    return {(language, word) for word in regex.findall(r"[\p{L}\p{M}]{3,}", text)}
