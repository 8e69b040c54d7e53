"""Lessons on pronouns: a noun phrase becomes a pronoun, whose gender only its cue shows."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from cpcc.data.cues import Pair
from cpcc.data.grammar import NounPhrase, base_forms, grammar_of
from cpcc.data.marked_pairs import MarkedPair
from cpcc.data.spans import Marked


def replaceable_phrases(pair: Pair, languages: tuple[str, str]) -> tuple[NounPhrase, NounPhrase] | None:
    """Each side's noun phrase, if a pronoun can stand for it. With only one a side, no aligner is needed."""
    source, target = map(grammar_of, languages)
    if not (source.genderless_pronoun and target.pronouns) or source.has_genderless_pronoun(pair.source):
        return None
    match source.noun_phrases(pair.source), target.noun_phrases(pair.target):
        case [said], [written] if said.pronouns and written.pronouns:
            return said, written
    return None


class PronounLessons:
    """For one direction."""

    def __init__(self, pairs: Sequence[Pair], languages: tuple[str, str]) -> None:
        self._languages = languages
        self.count = sum(bool(replaceable_phrases(pair, languages)) for pair in pairs)
        """Of the pairs that can be made into a lesson."""
        votes: dict[str, set[str]] = defaultdict(set)
        # Once a noun's gender is known, any of its phrases will do, also with an article that hides it.
        wordings: dict[str, list[str]] = defaultdict(list)
        for _, target in pairs:
            for phrase in grammar_of(languages[1]).noun_phrases(target):
                wordings[phrase.noun].append(target[slice(*phrase.place)])
                votes[phrase.noun].update(filter(None, [phrase.gender]))
        self._antecedents: dict[str, list[list[str]]] = defaultdict(list)
        for noun, genders in votes.items():
            # A plural has its own articles, which would pass for a gender's.
            if len(genders) == 1 and votes.keys().isdisjoint(base_forms(noun, languages[1])[1:]):
                self._antecedents[genders.pop()].append(wordings[noun])

    def make(self, pair: MarkedPair, random: Random) -> tuple[MarkedPair, str] | None:
        """The pair with pronouns, and an antecedent. Each noun is as likely as any other."""
        if not (phrases := replaceable_phrases(Pair(pair.source.text, pair.target.text), self._languages)):
            return None
        said, written = phrases
        if not (genders := [gender for gender in written.pronouns if self._antecedents[gender]]):
            return None
        # Fewer sentences admit the first gender, so it is taken more often where one does.
        gender = random.choice(genders + genders[:1] * 3 * (len(genders) > 2))
        pronouns = [
            [Marked(pronoun if phrase.place[0] else pronoun.title())]
            for phrase, pronoun in ((said, said.pronouns[""]), (written, written.pronouns[gender]))
        ]
        antecedent = random.choice(random.choice(self._antecedents[gender]))
        return pair.replaced([said.place, written.place], pronouns), antecedent
