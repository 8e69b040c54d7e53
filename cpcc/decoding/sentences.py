"""Choosing the translation of one sentence: what the search is asked, and which of its results wins."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cpcc.data.dialogues import Turn
from cpcc.data.wording.cues import Cues, Pair
from cpcc.data.wording.glossary import Entry, Glossary
from cpcc.data.wording.grammar import Form, grammar_of
from cpcc.data.wording.numbers import disagreements
from cpcc.data.wording.slots import Slotted
from cpcc.data.wording.spans import MARK, WORD, Marked
from cpcc.data.wording.steering import Steering
from cpcc.examples.contexts import Examples, Message

NUMBER_PENALTY = FORM_PENALTY = 1.5
"""Taken from the score of a sentence whose numbers disagree, or that has the wrong form of address.

So a close rival without the fault wins.
"""


class Candidate(NamedTuple):
    translation: str
    score: float
    """The search's score less any penalties, summed over the message's sentences."""


class Request(NamedTuple):
    """One sentence of a message, to be searched."""

    message: Message
    sentence: Slotted
    cues: Cues
    wanted: int
    """The most results that are of use."""


type Job[T] = Generator[list[Request], list[list[Candidate]], T]
"""As in `jobs`. The search answers with what it wrote, slots and all."""


@dataclass(frozen=True)
class Sentences:
    """How the sentences of one turn are translated."""

    turn: Turn
    examples: Examples
    steering: Steering
    beam_size: int

    @property
    def _glossary(self) -> Glossary | None:
        return self.steering.glossaries.get(self.turn.direction)

    def read(self, sentence: Marked) -> Slotted | None:
        """As `Examples.read`, with a span for each term that is never translated."""
        untranslated = [entry for entry in self._terms(sentence.text) if entry.is_untranslated]
        return self.examples.read(self._with_spans(sentence, untranslated), self.turn.source_language)

    def remembered(self, text: str, cues: Cues) -> list[Candidate]:
        """The memory's translation of this very text, unless the glossary or the history may want another."""
        memory = self.steering.memories.get(self.turn.direction)
        translation = memory and memory.exact(text)
        if not translation or cues.gender or self._has_wrong_form(translation, cues.form):
            return []
        return [] if self._disobeyed(self._terms(text), translation) else [Candidate(translation, 0.0)]

    def cues(self, message: Message, text: str) -> Cues:
        """The history's, with any form of address that the user asks for."""
        cues, known = self.examples.cues(message, text), self.examples.spec.cues
        if self.steering.formality and known and self.turn.target_language in known.address:
            return cues._replace(form=self.steering.formality)
        return cues

    def _with_wording(self, cues: Cues, text: str, terms: Sequence[Entry]) -> Cues:
        """With the glossary's terms and the memory's closest sentence, if the model can follow them."""
        if not self.examples.spec.cues:
            return cues
        memory = self.steering.memories.get(self.turn.direction)
        listed = [Pair(entry.source, entry.targets[0]) for entry in terms]
        # What people wrote in this conversation counts for more than a sentence that is only similar.
        return cues._replace(pairs=(*listed, *cues.pairs, *(memory.closest(text) if memory else ())))

    def job(self, message: Message, sentence: Slotted, count: int) -> Job[list[Candidate]]:
        """If no result has the glossary's terms, the sentence is searched again, with those in slots."""
        text = sentence.sentence.text
        cues = self.cues(message, text)
        if remembered := self.remembered(sentence.sentence.restored(), cues):
            return remembered
        terms = self._terms(text)
        cues = self._with_wording(cues, text, terms)
        wanted = self.beam_size if terms else count
        found = yield from self._searched(message, sentence, cues, wanted)
        # The model may have taken the wrong form from a cue, such as another speaker's sentence.
        fitting = tuple(pair for pair in cues.pairs if not self._has_wrong_form(pair.target, cues.form))
        if fitting != cues.pairs and self._has_wrong_form(found[0].translation, cues.form):
            found = yield from self._searched(message, sentence, cues._replace(pairs=fitting), wanted)
        if obeying := [each for each in found if not self._disobeyed(terms, each.translation)]:
            return obeying[:count]
        slotted = Slotted.of(
            self._with_spans(sentence.sentence, self._disobeyed(terms, found[0].translation))
        )
        return (yield from self.job(message, slotted, count)) if slotted else found[:count]

    def _searched(self, message: Message, sentence: Slotted, cues: Cues, count: int) -> Job[list[Candidate]]:
        """Rivals cost time, so more than `count` are sought only once a result has shown a fault."""
        checks_numbers = not self.examples.plain and any(map(str.isdecimal, sentence.sentence.text))
        wanted = min(count, self.beam_size)
        (found,) = yield [Request(message, sentence, cues, wanted)]
        candidates, has_fault, turn = [], False, self.turn
        for written, score in found:
            penalty = FORM_PENALTY * self._has_wrong_form(written, cues.form)
            if checks_numbers and disagreements(
                sentence.text, turn.source_language, written, turn.target_language
            ):
                penalty += NUMBER_PENALTY
            has_fault |= penalty > 0
            translation = sentence.filled(" ".join(MARK.sub("", written).split()))
            candidates.append(Candidate(translation, score - penalty))
        if has_fault and wanted < self.beam_size:
            return (yield from self._searched(message, sentence, cues, self.beam_size))
        return best(candidates, wanted)

    def _has_wrong_form(self, translation: str, form: Form | None) -> bool:
        return bool(form) and grammar_of(self.turn.target_language).form_of(translation) not in (None, form)

    def _terms(self, text: str) -> list[Entry]:
        return list(dict.fromkeys(term.entry for term in self._glossary.find(text))) if self._glossary else []

    def _disobeyed(self, terms: Sequence[Entry], translation: str) -> list[Entry]:
        return [term for term in terms if self._glossary and not self._glossary.is_obeyed(term, translation)]

    def _with_spans(self, sentence: Marked, entries: Sequence[Entry]) -> Marked:
        """With a span for each of these terms, which holds its translation."""
        if not (entries and self._glossary):
            return sentence
        terms = [term for term in self._glossary.find(sentence.text) if term.entry in entries]
        pieces = sentence.cut(edge for start, end, _ in terms for edge in (start, end))
        pieces[1::2] = [
            Marked(WORD, (typed.text if entry.is_untranslated else entry.targets[0],))
            for typed, (*_, entry) in zip(pieces[1::2], terms, strict=True)
        ]
        return Marked.joined(pieces)


def best(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """Different tokens may spell the same text, which then counts once."""
    scores: dict[str, float] = {}
    for text, score in sorted(candidates, key=lambda candidate: -candidate.score):
        scores.setdefault(text, score)
    return [Candidate(*item) for item in scores.items()][:count]
