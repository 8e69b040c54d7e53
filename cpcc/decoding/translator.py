"""Text in, text out. What a search writes is delivered as it is, with the spans in its slots."""

import logging
from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np
import torch

from cpcc.config import SearchConfig
from cpcc.data.contexts import Arrays, Examples, Message, collate
from cpcc.data.dialogues import Dialogue, Turn, in_file_order
from cpcc.data.numbers import disagreements
from cpcc.data.slots import Slotted
from cpcc.data.spans import MARK
from cpcc.data.vocabulary import Vocabulary
from cpcc.decoding.conversation import Conversation
from cpcc.decoding.layout import Part, parts_of, plain_parts
from cpcc.decoding.search import BeamSearch
from cpcc.hardware import best_device
from cpcc.model.folder import load_model
from cpcc.model.streams import to_batch
from cpcc.model.transformer import Transformer
from cpcc.spec import check_directions

log = logging.getLogger(__name__)

NUMBER_PENALTY = 1.5
"""Taken from the score of a sentence whose numbers disagree, so that a close rival which keeps them wins."""
HISTORY_SENTENCES = 3
"""The earlier sentences of its own message that a sentence sees, as one more turn of the history."""


class Candidate(NamedTuple):
    translation: str
    score: float
    """The search's score less any `NUMBER_PENALTY`, summed over the message's sentences."""


class Request(NamedTuple):
    """One sentence of a message, to be searched."""

    message: Message
    sentence: Slotted


T = TypeVar("T")
Job = Generator[list[Request], list[list[Candidate]], T]
"""Yields the sentences that it can have searched now, is sent their candidates, and returns its result."""


class Translator:
    """One model for both directions, or one for each (Appendix B)."""

    def __init__(self, models: Sequence[tuple[Transformer, Vocabulary]], search: SearchConfig) -> None:
        self.search = search
        self.examples = {
            model: Examples(model.spec, vocabulary, model.contexts, search.plain)
            for model, vocabulary in models
        }
        self.searches = {model: BeamSearch(model, vocabulary, search) for model, vocabulary in models}
        self.models = {
            direction: model for model, _ in reversed(models) for direction in model.spec.directions
        }

    @classmethod
    def load(cls, folders: Sequence[Path], search: SearchConfig | None = None) -> Self:
        """Where several models serve a direction, the first is used."""
        models = [(model.to(best_device()), vocabulary) for model, vocabulary in map(load_model, folders)]
        translator = cls(models, search or SearchConfig())
        log.info("Searching %s", " and ".join(dict.fromkeys(map(str, translator.searches.values()))))
        return translator

    @property
    def reads_history(self) -> bool:
        return any(model.contexts for model in self.models.values())

    def conversation(self) -> Conversation:
        """Opens a conversation with no history. Any number can share the model."""
        return Conversation(self)

    def translate(self, messages: Sequence[Message]) -> list[str]:
        """Each message's translation, given the history that it carries."""
        return [best.translation for (best,) in self.rank(messages, 1)]

    def rank(self, messages: Sequence[Message], count: int) -> list[list[Candidate]]:
        """Up to `count` different translations of each message, best first."""
        check_directions(self.models, [message.turn for message in messages])
        return self._run([self._message_job(message, count) for message in messages], count)

    def translate_online(self, dialogues: Sequence[Dialogue]) -> list[str]:
        """In file order. The history holds what was typed, and our own translations."""
        check_directions(self.models, in_file_order(dialogues))
        return list(self.translate_own_turns(dialogues).values())

    def translate_own_turns(self, dialogues: Sequence[Dialogue]) -> dict[Turn, str]:
        """Online, but a turn in a direction that no model serves enters the history with its reference."""
        return {turn: best.translation for turn, (best,) in self.rank_own_turns(dialogues, 1).items()}

    def rank_own_turns(self, dialogues: Sequence[Dialogue], count: int) -> dict[Turn, list[Candidate]]:
        """As `translate_own_turns`, with up to `count` candidates. The best one enters the history."""
        runs = (
            [d.turns for d in dialogues] if self.reads_history else [(t,) for t in in_file_order(dialogues)]
        )
        results = self._run([self._dialogue_job(turns, count) for turns in runs], count)
        return dict(
            sorted((item for ranked in results for item in ranked.items()), key=lambda item: item[0].index)
        )

    def _dialogue_job(self, turns: Sequence[Turn], count: int) -> Job[dict[Turn, list[Candidate]]]:
        ranked: dict[Turn, list[Candidate]] = {}
        history: list[Turn] = []
        for turn in turns:
            if turn.direction in self.models:
                ranked[turn] = yield from self._message_job(Message(turn, history), count)
                turn = replace(turn, reference=ranked[turn][0].translation)
            history.append(turn)
        return ranked

    def _message_job(self, message: Message, count: int) -> Job[list[Candidate]]:
        turn, model = message.turn, self.models[message.turn.direction]
        read = partial(self.examples[model].read, language=turn.source_language)
        split = plain_parts if self.search.plain else parts_of
        parts = list(split(turn.source, (turn.source_language, turn.target_language), read))
        sentences = [part for part in parts if isinstance(part, Slotted)]
        if not model.contexts:
            return _best_joins(parts, (yield [Request(message, each) for each in sentences]), count)
        ranked: list[list[Candidate]] = []
        history = message.history
        for number, sentence in enumerate(sentences, 1):
            ranked += yield [Request(Message(turn, history), sentence)]
            if number < len(sentences):
                said = (
                    each.sentence.restored()
                    for each in sentences[max(0, number - HISTORY_SENTENCES) : number]
                )
                written = (best.translation for best, *_ in ranked[-HISTORY_SENTENCES:])
                history = [
                    *message.history,
                    replace(turn, source=" ".join(said), reference=" ".join(written)),
                ]
        return _best_joins(parts, ranked, count)

    def _run(self, jobs: Sequence[Job[T]], count: int) -> list[T]:
        """Searches together whatever the jobs are waiting for, until all are done."""
        results: dict[int, T] = {}
        answers: dict[int, list[list[Candidate]] | None] = dict.fromkeys(range(len(jobs)))
        while answers:
            waiting: dict[int, list[Request]] = {}
            for number, answer in answers.items():
                try:
                    waiting[number] = next(jobs[number]) if answer is None else jobs[number].send(answer)
                except StopIteration as done:
                    results[number] = done.value
            found = iter(self._search([request for asked in waiting.values() for request in asked], count))
            answers = {number: [next(found) for _ in asked] for number, asked in waiting.items()}
        return [results[number] for number in range(len(jobs))]

    def _search(self, requests: Sequence[Request], count: int) -> list[list[Candidate]]:
        by_model = defaultdict(list)
        for number in sorted(
            range(len(requests)), key=lambda number: len(requests[number].sentence.sentence.text)
        ):
            by_model[self.models[requests[number].message.turn.direction]].append(number)
        found: dict[int, list[Candidate]] = {}
        for model, numbers in by_model.items():
            for start in range(0, len(numbers), self.search.batch_size):
                chosen = numbers[start : start + self.search.batch_size]
                found.update(
                    zip(chosen, self._search_batch(model, [requests[n] for n in chosen], count), strict=True)
                )
        return [found[number] for number in range(len(requests))]

    def _search_batch(
        self, model: Transformer, requests: Sequence[Request], count: int
    ) -> list[list[Candidate]]:
        examples, has_slots = self.examples[model], any(sentence.slots for _, sentence in requests)
        rows: list[list[Arrays]] = []
        for message, sentence in requests:
            wanted = (
                self.search.beam_size if self._checks_numbers(sentence) else min(count, self.search.beam_size)
            )
            example = examples.to_translate(message, sentence.text) | {"count": np.array([wanted])}
            rows.append([example | sentence.arrays() if has_slots else example])
        batch = to_batch(collate(rows), model.device)
        if self.search.sample_seed is not None:
            torch.manual_seed(self.search.sample_seed + int(batch["source"].sum()))
        return [
            _best(
                [
                    self._candidate(request, examples.vocabulary.decode(tokens), score)
                    for score, tokens in found
                ],
                count,
            )
            for request, found in zip(requests, self.searches[model](batch), strict=True)
        ]

    def _checks_numbers(self, sentence: Slotted) -> bool:
        return not self.search.plain and any(map(str.isdecimal, sentence.sentence.text))

    def _candidate(self, request: Request, written: str, score: float) -> Candidate:
        turn, sentence = request.message.turn, request.sentence
        if self._checks_numbers(sentence):
            differing = disagreements(sentence.text, turn.source_language, written, turn.target_language)
            score -= NUMBER_PENALTY * bool(differing)
        return Candidate(sentence.filled(" ".join(MARK.sub("", written).split())), score)


def _best_joins(parts: Sequence[Part], ranked: Sequence[list[Candidate]], count: int) -> list[Candidate]:
    """The best ways to take one candidate for each sentence among the parts."""
    joins, sentences = [Candidate("", 0.0)], iter(ranked)
    for part in parts:
        choices = [Candidate(part, 0.0)] if isinstance(part, str) else next(sentences)
        joins = _best([Candidate(a + b, total + score) for a, total in joins for b, score in choices], count)
    return joins


def _best(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """Different tokens may spell the same text, which then counts once."""
    scores: dict[str, float] = {}
    for text, score in sorted(candidates, key=lambda candidate: -candidate.score):
        scores.setdefault(text, score)
    return [Candidate(*item) for item in scores.items()][:count]
