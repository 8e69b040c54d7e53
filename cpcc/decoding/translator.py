"""Text in, text out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import torch

from cpcc.config import SearchConfig
from cpcc.data.contexts import Examples, Message, collate
from cpcc.data.dialogues import Dialogue, Turn, in_file_order
from cpcc.data.vocabulary import Vocabulary
from cpcc.decoding.conversation import Conversation
from cpcc.decoding.search import beam_search
from cpcc.decoding.splitting import join_pieces, split_message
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
        pieces: list[list[list[Candidate]]] = [[] for _ in messages]
        work = defaultdict(list)
        for message, translated in zip(messages, pieces, strict=True):
            turn = message.turn
            model = self.models[turn.direction]
            vocabulary = self.examples[model].vocabulary
            for source in split_message(
                turn.source, turn.source_language, vocabulary, model.spec.row_tokens - 1
            ):
                work[model].append((message, source, translated))
        for model, items in work.items():
            found = self._search(model, [(message, source) for message, source, _ in items], count)
            for (_, _, translated), candidates in zip(items, found, strict=True):
                translated.append(candidates)
        return [
            _best_joins(p, message.turn.target_language, count)
            for message, p in zip(messages, pieces, strict=True)
        ]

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

    def _search(
        self, model: Transformer, sources: Sequence[tuple[Message, list[int]]], count: int
    ) -> list[list[Candidate]]:
        examples = self.examples[model]
        banned = torch.tensor(examples.vocabulary.unwritable_tokens, device=model.device)
        order = sorted(range(len(sources)), key=lambda i: len(sources[i][1]))
        found: list[list[Candidate]] = [[] for _ in sources]
        for start in range(0, len(order), self.search.batch_size):
            chosen = order[start : start + self.search.batch_size]
            batch = to_batch(collate([[examples.to_translate(*sources[i])] for i in chosen]), model.device)
            if self.search.sample_seed is not None:
                torch.manual_seed(self.search.sample_seed + int(batch["source"].sum()))
            for i, best in zip(chosen, beam_search(model, batch, banned, self.search, count), strict=True):
                found[i] = [Candidate(examples.vocabulary.decode(tokens), score) for score, tokens in best]
        return found


def _best_joins(pieces: Sequence[Sequence[Candidate]], language: str, count: int) -> list[Candidate]:
    """The best ways to take one candidate from each piece. Different tokens may spell the same text."""
    joins: list[tuple[list[str], float]] = [([], 0.0)]
    for candidates in pieces:
        longer = [([*texts, text], total + score) for texts, total in joins for text, score in candidates]
        joins = sorted(longer, key=lambda join: -join[1])[:count]
    scores: dict[str, float] = {}
    for texts, total in joins:
        scores.setdefault(join_pieces(texts, language), total)
    return [Candidate(*item) for item in scores.items()]
