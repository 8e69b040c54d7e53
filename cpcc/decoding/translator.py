"""Text in, text out. What a search writes is delivered as it is, with the spans in its slots."""

import copy
import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Self

import numpy as np
import torch

from cpcc.config import SearchConfig
from cpcc.data.dialogues import Dialogue, Turn, in_file_order, languages_in
from cpcc.data.vocabulary import Vocabulary
from cpcc.data.wording.cues import Pair
from cpcc.data.wording.grammar import Form, grammar_of
from cpcc.data.wording.slots import Slotted
from cpcc.data.wording.steering import Steering
from cpcc.decoding import jobs
from cpcc.decoding.conversation import Conversation
from cpcc.decoding.layout import Part, parts_of, plain_parts
from cpcc.decoding.search import BeamSearch
from cpcc.decoding.sentences import Candidate, Job, Request, Sentences, best
from cpcc.decoding.threads import side_by_side
from cpcc.errors import CpccError
from cpcc.examples.contexts import Arrays, Examples, Message, collate
from cpcc.examples.history import History
from cpcc.hardware import best_device
from cpcc.model.folder import load_model
from cpcc.model.streams import to_batch
from cpcc.model.transformer import Transformer
from cpcc.spec import check_directions

log = logging.getLogger(__name__)

HISTORY_SENTENCES = 3
"""The earlier sentences of its own message that a sentence sees, as one more turn of the history."""


class Translator:
    """One model for all directions, or several that share them (Appendix B)."""

    def __init__(self, models: Sequence[tuple[Transformer, Vocabulary]], search: SearchConfig) -> None:
        self.search, self.steering = search, Steering()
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

    def steered(
        self,
        glossary: str | Path | None = None,
        formality: Form | None = None,
        memory: str | Path | None = None,
    ) -> Self:
        """The same models, following a `glossary` file, a form of address and a translation `memory` file."""
        steered = copy.copy(self)
        steered.steering = Steering.read(self.models, glossary, formality, memory)
        self._check_steering(self.models, bool(glossary), formality)
        if memory and not all(model.spec.cues for model in self.models.values()):
            log.warning("Warning: the model was not taught cues, so only the memory's exact matches count.")
        return steered

    def steering_for(self, direction: str, terms: Sequence[Pair], formality: Form | None) -> Steering:
        """For one message's `job`: the translator's own steering, with the message's wishes before it."""
        self._check_steering([direction], bool(terms), formality)
        return self.steering.overruled(direction, terms, formality)

    def _check_steering(self, directions: Collection[str], has_terms: bool, formality: Form | None) -> None:
        if self.search.plain and has_terms:
            raise CpccError("a glossary needs slots, which search.plain turns off")
        if formality:
            self._check_formality(directions)

    def _check_formality(self, directions: Collection[str]) -> None:
        targets = {languages_in(direction)[1]: self.models[direction].spec.cues for direction in directions}
        with_forms = {language: cues for language, cues in targets.items() if grammar_of(language).address}
        if not with_forms:
            raise CpccError(f"cpcc knows no forms of address in {' or '.join(targets)}")
        for language, cues in with_forms.items():
            if not (cues and language in cues.address):
                raise CpccError(
                    f"the model was not taught to choose the form of address in {language}. Fine-tune the "
                    "cpcc system on data with both forms, such as everyday sentences given with --parallel."
                )

    @property
    def reads_history(self) -> bool:
        return any(model.contexts for model in self.models.values())

    def conversation(self) -> Conversation:
        """Opens a conversation with no history. Any number can share the model."""
        return Conversation(self)

    def translate(self, messages: Sequence[Message]) -> list[str]:
        """Each message's translation, given the history that it carries."""
        return [first.translation for (first,) in self.rank(messages, 1)]

    def rank(self, messages: Sequence[Message], count: int) -> list[list[Candidate]]:
        """Up to `count` different translations of each message, best first."""
        if any(isinstance(message, str) for message in messages):
            raise CpccError("to translate text, use model.conversation().translate(speaker, text, language).")
        check_directions(self.models, [message.turn for message in messages])
        return jobs.run(jobs.together([self.job(each, count) for each in messages]), self.answer)

    def translate_online(self, dialogues: Sequence[Dialogue]) -> list[str]:
        """In file order. The history holds what was typed, and our own translations."""
        check_directions(self.models, in_file_order(dialogues))
        return list(self.translate_own_turns(dialogues).values())

    def translate_own_turns(self, dialogues: Sequence[Dialogue]) -> dict[Turn, str]:
        """Online, but a turn in a direction that no model serves enters the history with its reference."""
        return {turn: first.translation for turn, (first,) in self.rank_own_turns(dialogues, 1).items()}

    def rank_own_turns(self, dialogues: Sequence[Dialogue], count: int) -> dict[Turn, list[Candidate]]:
        """As `translate_own_turns`, with up to `count` candidates. The best one enters the history."""
        runs = (
            [d.turns for d in dialogues] if self.reads_history else [(t,) for t in in_file_order(dialogues)]
        )
        results = jobs.run(jobs.together([self._dialogue_job(turns, count) for turns in runs]), self.answer)
        return dict(
            sorted((item for ranked in results for item in ranked.items()), key=lambda item: item[0].index)
        )

    def _dialogue_job(self, turns: Sequence[Turn], count: int) -> Job[dict[Turn, list[Candidate]]]:
        ranked: dict[Turn, list[Candidate]] = {}
        history = History()
        for turn in turns:
            if turn.direction in self.models:
                ranked[turn] = yield from self.job(Message(turn, history.before(turn)), count)
                turn = replace(turn, reference=ranked[turn][0].translation)
            history.add(turn)
        return ranked

    def job(self, message: Message, count: int, steering: Steering | None = None) -> Job[list[Candidate]]:
        """The translation of one message, whose requests `answer` can search together with any others."""
        turn, model = message.turn, self.models[message.turn.direction]
        chooser = Sentences(turn, self.examples[model], steering or self.steering, self.search.beam_size)
        if chooser.steering.memories and (
            found := chooser.remembered(turn.source, chooser.cues(message, turn.source))
        ):
            return found
        split = plain_parts if self.search.plain else parts_of
        parts = list(split(turn.source, (turn.source_language, turn.target_language), chooser.read))
        sentences = [part for part in parts if isinstance(part, Slotted)]
        if not model.contexts:
            ranked = yield from jobs.together([chooser.job(message, each, count) for each in sentences])
            return _best_joins(parts, ranked, count)
        ranked, history = [], message.history
        for number, sentence in enumerate(sentences, 1):
            ranked.append((yield from chooser.job(Message(turn, history), sentence, count)))
            if number < len(sentences):
                recent = slice(max(0, number - HISTORY_SENTENCES), number)
                said = " ".join(each.sentence.restored() for each in sentences[recent])
                written = " ".join(candidates[0].translation for candidates in ranked[recent])
                history = [*message.history, replace(turn, source=said, reference=written)]
        return _best_joins(parts, ranked, count)

    def answer(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """Searches what jobs are waiting for. Sentences of like length share a batch."""
        by_model = defaultdict(list)
        for number, request in sorted(
            enumerate(requests), key=lambda each: len(each[1].sentence.sentence.text)
        ):
            by_model[self.models[request.message.turn.direction]].append(number)
        found: dict[int, list[Candidate]] = {}
        for model, numbers in by_model.items():
            search = partial(self._search_batch, model)
            # Sampled latents come from one generator, in order.
            if model.device.type == "cpu" and self.search.sample_seed is None:
                search = partial(side_by_side, search)
            for chosen in batched(numbers, self.search.batch_size):
                found.update(zip(chosen, search([requests[number] for number in chosen]), strict=True))
        return [found[number] for number in range(len(requests))]

    def _search_batch(self, model: Transformer, requests: Sequence[Request]) -> list[list[Candidate]]:
        examples, has_slots = self.examples[model], any(request.sentence.slots for request in requests)
        rows: list[list[Arrays]] = []
        for message, sentence, cues, wanted in requests:
            example = examples.to_translate(message, sentence.text, cues) | {"count": np.array([wanted])}
            rows.append([example | sentence.arrays() if has_slots else example])
        batch = to_batch(collate(rows), model.device)
        if self.search.sample_seed is not None:
            torch.manual_seed(self.search.sample_seed + int(batch["source"].sum()))
        return [
            [Candidate(examples.vocabulary.decode(tokens), score) for score, tokens in found]
            for found in self.searches[model](batch)
        ]


def _best_joins(parts: Sequence[Part], ranked: Sequence[list[Candidate]], count: int) -> list[Candidate]:
    """The best ways to take one candidate for each sentence among the parts."""
    joins, sentences = [Candidate("", 0.0)], iter(ranked)
    for part in parts:
        choices = [Candidate(part, 0.0)] if isinstance(part, str) else next(sentences)
        joins = best([Candidate(a + b, total + score) for a, total in joins for b, score in choices], count)
    return joins
