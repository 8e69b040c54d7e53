"""Lessons on wording: a term is swapped in the reference and in its cue, so that only the cue can tell it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

import regex

from cpcc.data.wording.cues import Pair
from cpcc.data.wording.grammar import base_forms
from cpcc.data.wording.lexicon import Lexicon, Link, single_words
from cpcc.data.wording.memory import Memory
from cpcc.data.wording.spans import UNSPACED, Marked
from cpcc.examples.marked_pairs import MarkedPair

MIN_SEEN, TERM_SHARE = 8, 0.1
"""A word that occurs this often, and is translated as a term in less than this share, is no term."""
COMPOUND_SHARE = 0.25
"""Of the terms that are swapped in, those made of two words, which no model has seen."""
DECOYS_PER_SWAP = 0.4
"""How often a cue gets a decoy, beside how often its term is swapped."""


class TermLessons:
    """For one direction. Each method gives a pair and the cues for it, which may be none."""

    def __init__(self, pairs: Sequence[Pair], languages: tuple[str, str], lexicon: Lexicon) -> None:
        self._languages, self._lexicon, self._memory = languages, lexicon, Memory(pairs)
        self._with_word: dict[str, list[Pair]] = defaultdict(list)
        for pair in pairs:
            for word in single_words(pair.source):
                self._with_word[word].append(pair)
        self._words = [
            {word for pair in pairs for word in regex.findall(r"\w+", pair[side])} for side in (0, 1)
        ]
        alike: dict[object, dict[str, None]] = defaultdict(dict)
        as_term: Counter[str] = Counter()
        for source, target in pairs:
            for link in lexicon.terms(source, target):
                as_term[source[slice(*link.source)].lower()] += (
                    source[slice(*link.source)] != target[slice(*link.target)]
                )
                alike[self._kind(target, link.target)][target[slice(*link.target)]] = None
        self._alike = {kind: list(words) for kind, words in alike.items()}
        self.common_words = frozenset(
            word
            for word, own in self._with_word.items()
            if as_term[word] / len(own) < TERM_SHARE and len(own) >= MIN_SEEN
        )
        """In the source language, those known not to be terms: function words, most verbs, and names."""

    def glossary(self, pair: MarkedPair, random: Random, swap_share: float) -> tuple[MarkedPair, list[Pair]]:
        """One or two terms, in their base forms."""
        links = self._lexicon.terms(pair.source.text, pair.target.text)
        chosen = random.sample(links, min(len(links), random.choice([1, 1, 2])))
        cues = []
        for link in sorted(chosen, key=lambda link: link.target, reverse=True):
            said, written = _linked(pair, link)
            start = ""
            if random.random() < swap_share:
                start, written = self._other_term(pair.target.text, link, random)
                pair = _with_term(pair, link, _compound(start, written))
            cues.append((link.source, Pair(self._base(said, 0), _compound(start, self._base(written, 1)))))
        return pair, [cue for _, cue in sorted(cues)]

    def memory(
        self, pair: MarkedPair, own: str, random: Random, swap_share: float
    ) -> tuple[MarkedPair, list[Pair]]:
        """The closest sentence, unless its translation is the pair's `own` reference."""
        others = [other for other in self._memory.closest(pair.source.text, 2) if other.target != own]
        return self.following(pair, self._agreeing(pair, others)[:1], random, swap_share)

    def earlier_turn(
        self, pair: MarkedPair, random: Random, swap_share: float
    ) -> tuple[MarkedPair, list[Pair]]:
        """Any other sentence with one of the pair's terms."""
        terms = [_linked(pair, link) for link in self._lexicon.terms(pair.source.text, pair.target.text)]
        if not terms:
            return pair, []
        candidates = self._with_word.get(random.choice(terms).source.lower(), [])
        others = [
            other
            for other in random.sample(candidates, min(len(candidates), 4))
            if other.source != pair.source.text
        ]
        return self.following(pair, self._agreeing(pair, others)[:1], random, swap_share)

    def following(
        self, pair: MarkedPair, cues: Sequence[Pair], random: Random, swap_share: float
    ) -> tuple[MarkedPair, list[Pair]]:
        """Perhaps with another word for a term that the pair shares with the first of these cues."""
        if cues and random.random() < DECOYS_PER_SWAP * swap_share:
            cues = [self._with_decoy(cues[0], pair, random), *cues[1:]]
        if not cues or random.random() >= swap_share:
            return pair, list(cues)
        said, written = single_words(cues[0].source), single_words(cues[0].target)
        links = {
            link: term
            for link in self._lexicon.terms(pair.source.text, pair.target.text)
            if (term := _linked(pair, link)).source.lower() in said and term.target.lower() in written
            # A name is copied from the message, whatever a cue says.
            if term.source != term.target
        }
        if not links:
            return pair, list(cues)
        link = random.choice(list(links))
        other = _compound(*self._other_term(pair.target.text, link, random))
        cue = _swapped(cues[0], written[links[link].target.lower()], other)
        return _with_term(pair, link, other), [cue, *cues[1:]]

    def _with_decoy(self, cue: Pair, pair: MarkedPair, random: Random) -> Pair:
        """The cue with another word for a term that the pair lacks, so that not every odd word is copied."""
        own = f"{pair.source.text} {pair.target.text}".lower()
        others = [
            link
            for link in self._lexicon.terms(*cue)
            if not any(
                text[slice(*place)].lower() in own for text, place in zip(cue, link.places, strict=True)
            )
        ]
        if not others:
            return cue
        link = random.choice(others)
        return _swapped(cue, link.target, _compound(*self._other_term(cue.target, link, random)))

    def _agreeing(self, pair: MarkedPair, others: Sequence[Pair]) -> list[Pair]:
        """Those that translate none of the pair's terms another way, which would teach ignoring cues."""
        terms = [_linked(pair, link) for link in self._lexicon.terms(pair.source.text, pair.target.text)]
        return [
            other
            for other in others
            if all(
                written.lower() in single_words(other.target)
                for said, written in terms
                if said.lower() in single_words(other.source)
            )
        ]

    def _other_term(self, target: str, link: Link, random: Random) -> tuple[str, str]:
        """A word that fits the place of the link's target and, now and then, a first part for it."""
        alike = self._alike.get(self._kind(target, link.target)) or [target[slice(*link.target)]]
        return random.choice(alike) if random.random() < COMPOUND_SHARE else "", random.choice(alike)

    def _kind(self, text: str, place: tuple[int, int]) -> object:
        """Words of one kind tend to share their gender, number and case, in any language."""
        word = text[slice(*place)]
        before = regex.search(rf"(?r)(?:[{UNSPACED}]|\w*) ?$", text[: place[0]])
        return before and before[0].lower(), word.istitle(), self._base(word, 1) == word

    def _base(self, word: str, side: int) -> str:
        """The shortest form of the word that the data has."""
        forms = base_forms(word, self._languages[side])
        return min((form for form in forms if form in self._words[side]), key=len, default=word)


def _linked(pair: MarkedPair, link: Link) -> Pair:
    return Pair(pair.source.text[slice(*link.source)], pair.target.text[slice(*link.target)])


def _swapped(cue: Pair, place: tuple[int, int], term: str) -> Pair:
    return Pair(cue.source, cue.target[: place[0]] + term + cue.target[place[1] :])


def _with_term(pair: MarkedPair, link: Link, term: str) -> MarkedPair:
    return pair.replaced([(0, 0), link.target], [[], [Marked(term)]])


def _compound(start: str, word: str) -> str:
    """Nouns with a capital are joined as German joins them, and other spaced words by a space."""
    if not start:
        return word
    return f"{start} {word}" if word.islower() else start + word.lower()
