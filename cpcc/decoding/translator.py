"""Text in, text out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import torch

from cpcc.config import SearchConfig
from cpcc.data.cleaning import normalize
from cpcc.data.contexts import Examples, Message, collate, input_tokens
from cpcc.data.dialogues import Dialogue, Turn, in_file_order
from cpcc.data.vocabulary import Vocabulary
from cpcc.decoding.conversation import Conversation
from cpcc.decoding.search import BeamSearch
from cpcc.decoding.spans import lost_spans, mend
from cpcc.decoding.splitting import cut, has_words, is_paragraph, join, sentences
from cpcc.hardware import best_device
from cpcc.model.folder import load_model
from cpcc.model.streams import to_batch
from cpcc.model.transformer import Transformer
from cpcc.spec import check_directions


class Candidate(NamedTuple):
    translation: str
    score: float
    """The search's score, summed over the pieces of a message that had to be split."""


class Translator:
    """One model for both directions, or one for each (Appendix B)."""

    def __init__(self, models: Sequence[tuple[Transformer, Vocabulary]], search: SearchConfig) -> None:
        self.search = search
        self.examples = {
            model: Examples(model.spec, vocabulary, model.contexts) for model, vocabulary in models
        }
        self._searches = {
            model: BeamSearch(model, vocabulary.unwritable_tokens, search) for model, vocabulary in models
        }
        self.models = {
            direction: model for model, _ in reversed(models) for direction in model.spec.directions
        }

    @classmethod
    def load(cls, folders: Sequence[Path], search: SearchConfig | None = None) -> Self:
        """Where several models serve a direction, the first is used."""
        models = [(model.to(best_device()), vocabulary) for model, vocabulary in map(load_model, folders)]
        return cls(models, search or SearchConfig())

    @property
    def reads_history(self) -> bool:
        return any(model.contexts for model in self.models.values())

    def conversation(self) -> Conversation:
        """Opens a conversation with no history. Any number can share the model."""
        return Conversation(self)

    def translate(self, messages: Sequence[Message]) -> list[str]:
        """A line for each message, given the history that it carries."""
        return [best.translation for (best,) in self.rank(messages, 1)]

    def rank(self, messages: Sequence[Message], count: int) -> list[list[Candidate]]:
        """Up to `count` different translations of each message, best first."""
        check_directions(self.models, [message.turn for message in messages])
        clean = [_with_source(m, normalize(m.turn.source, m.turn.source_language)) for m in messages]
        return self._rank(clean, count)

    def translate_online(self, dialogues: Sequence[Dialogue]) -> list[str]:
        """A line for each turn, in file order. The history holds what was typed, and our own translations."""
        check_directions(self.models, in_file_order(dialogues))
        return list(self.translate_own_turns(dialogues).values())

    def translate_own_turns(self, dialogues: Sequence[Dialogue]) -> dict[Turn, str]:
        """Online, but a turn in a direction that no model serves enters the history with its reference."""
        return {turn: best.translation for turn, (best,) in self.rank_own_turns(dialogues, 1).items()}

    def rank_own_turns(self, dialogues: Sequence[Dialogue], count: int) -> dict[Turn, list[Candidate]]:
        """As `translate_own_turns`, with up to `count` candidates. The best one enters the history."""
        if not self.reads_history:
            turns = [turn for turn in in_file_order(dialogues) if turn.direction in self.models]
            return dict(zip(turns, self.rank([Message(turn, ()) for turn in turns], count), strict=True))
        ranked: dict[Turn, list[Candidate]] = {}
        histories: list[list[Turn]] = [[] for _ in dialogues]
        for place in range(max((len(dialogue.turns) for dialogue in dialogues), default=0)):
            current = [
                (d.turns[place], h) for d, h in zip(dialogues, histories, strict=True) if place < len(d.turns)
            ]
            own = [Message(turn, history) for turn, history in current if turn.direction in self.models]
            ranked.update(zip((message.turn for message in own), self.rank(own, count), strict=True))
            for turn, history in current:
                history.append(
                    replace(turn, reference=ranked[turn][0].translation) if turn in ranked else turn
                )
        return dict(sorted(ranked.items(), key=lambda item: item[0].index))

    def _rank(self, messages: Sequence[Message], count: int) -> list[list[Candidate]]:
        """A message that is too long, or whose translation loses something, comes back here in pieces."""
        ranked = self._rank_whole(messages, count)
        pieces: dict[int, list[str]] = {}
        for i, ((turn, _), found) in enumerate(zip(messages, ranked, strict=True)):
            mended = [Candidate(mend(turn.source, text), score) for text, score in found]
            ranked[i] = [candidate for candidate in mended if _is_whole(turn.source, candidate.translation)]
            if not mended or mended[0] not in ranked[i]:
                pieces[i] = cut(turn.source, lost_spans(turn.source, mended[0].translation) if mended else ())
        if pieces:
            again = iter(self._rank([_with_source(messages[i], p) for i in pieces for p in pieces[i]], count))
            for i, texts in pieces.items():
                ranked[i] = _best_joins(texts, [next(again) for _ in texts], count)
        return [_distinct(candidates) for candidates in ranked]

    def _rank_whole(self, messages: Sequence[Message], count: int) -> list[list[Candidate]]:
        """A message without words is its own translation, and one that is too long gets none."""
        ranked: list[list[Candidate]] = [[] for _ in messages]
        work: dict[Transformer, dict[int, tuple[Message, list[int]]]] = defaultdict(dict)
        for i, message in enumerate(messages):
            turn, model = message.turn, self.models[message.turn.direction]
            tokens = input_tokens(self.examples[model].vocabulary, turn.source, turn.source_language)
            if not has_words(turn.source):
                ranked[i] = [Candidate(turn.source, 0.0)]
            elif len(tokens) < model.spec.row_tokens and not is_paragraph(turn.source):
                work[model][i] = (message, tokens)
        for model, sources in work.items():
            for i, found in zip(sources, self._search(model, list(sources.values()), count), strict=True):
                ranked[i] = [Candidate(" ".join(text.split()), score) for text, score in found]
        return ranked

    def _search(
        self, model: Transformer, sources: Sequence[tuple[Message, list[int]]], count: int
    ) -> list[list[Candidate]]:
        examples = self.examples[model]
        order = sorted(range(len(sources)), key=lambda i: len(sources[i][1]))
        found: list[list[Candidate]] = [[] for _ in sources]
        for start in range(0, len(order), self.search.batch_size):
            chosen = order[start : start + self.search.batch_size]
            batch = to_batch(collate([[examples.to_translate(*sources[i])] for i in chosen]), model.device)
            if self.search.sample_seed is not None:
                torch.manual_seed(self.search.sample_seed + int(batch["source"].sum()))
            for i, best in zip(chosen, self._searches[model](batch, count), strict=True):
                found[i] = [Candidate(examples.vocabulary.decode(tokens), score) for score, tokens in best]
        return found


def _with_source(message: Message, source: str) -> Message:
    return Message(replace(message.turn, source=source), message.history)


def _is_whole(source: str, translation: str) -> bool:
    return not lost_spans(source, translation) and len(sentences(translation)) >= len(sentences(source))


def _best_joins(pieces: Sequence[str], ranked: Sequence[Sequence[Candidate]], count: int) -> list[Candidate]:
    """The best ways to take one candidate for each piece."""
    joins: list[tuple[list[str], float]] = [([], 0.0)]
    for candidates in ranked:
        longer = [([*texts, text], total + score) for texts, total in joins for text, score in candidates]
        joins = sorted(longer, key=lambda pair: -pair[1])[:count]
    return [Candidate(join(pieces, texts), total) for texts, total in joins]


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Different tokens may spell the same text, and different mistakes be mended to it."""
    scores: dict[str, float] = {}
    for text, score in candidates:
        scores.setdefault(text, score)
    return [Candidate(*item) for item in scores.items()]
