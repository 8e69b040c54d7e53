"""Training data as numbered packed rows, from a prepared corpus or from dialogues."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import ClassVar, Protocol

import numpy as np

from cpcc.data.augmentation import Augmenter
from cpcc.data.contexts import Arrays, Examples, Message, collate, with_reference_history
from cpcc.data.corpus import Corpus
from cpcc.data.dialogues import Dialogue, languages_in
from cpcc.data.marked_pairs import marked_pair
from cpcc.data.packing import examples_per_row, pack
from cpcc.errors import CpccError


class Rows(Protocol):
    chunk_rows: ClassVar[int]
    """The number of rows to take at once: enough to hide the cost of a transfer, and quick to make."""

    def __len__(self) -> int: ...

    def take(self, indices: np.ndarray, places: np.ndarray) -> Arrays:
        """The rows at `indices`. Their `places` in the run's stream seed whatever differs between epochs."""


class PairRows:
    """Each row of the corpus once for each direction, in types as narrow as the stored ones."""

    chunk_rows: ClassVar[int] = 32768

    def __init__(self, corpus: Corpus, directions: Sequence[str]) -> None:
        self._corpus = corpus
        targets = [languages_in(direction)[1] for direction in directions]
        self._swapped = np.array([target == corpus.languages[0] for target in targets])
        self._languages = np.array([corpus.vocabulary.language_token(target) for target in targets])

    def __len__(self) -> int:
        return len(self._corpus) * len(self._languages)

    def take(self, indices: np.ndarray, places: np.ndarray) -> Arrays:
        direction, row = np.divmod(indices, len(self._corpus))
        source, target = self._corpus.take(row)
        swapped = np.flatnonzero(self._swapped[direction])
        source[swapped], target[swapped] = target[swapped], source[swapped]
        language = self._languages.astype(source.dtype)[direction, None]
        language = language.repeat(examples_per_row(self._corpus.row_tokens), 1)
        role = np.zeros(language.shape, np.uint8)
        return {"source": source, "target": target, "language": language, "role": role}


class DialogueRows:
    """Holds text, and which messages share a row. Tokens and contexts are built as rows are taken.

    Unless the examples are `plain`, some are varied, in another way each time that their row is taken.
    """

    chunk_rows: ClassVar[int] = 512

    def __init__(self, dialogues: Sequence[Dialogue], examples: Examples, mirror: bool, seed: int) -> None:
        spec = examples.spec
        self._examples, self._seed = examples, seed
        # A row has room for the prompts of half as many examples as it can hold, which is about its mean.
        prompt = max(map(len, spec.variant.prompts.values()), default=0)
        prompts = prompt * examples_per_row(spec.row_tokens) // 2
        self._widths = {"target": spec.row_tokens, "source": spec.row_tokens + prompts}
        self._widths |= dict.fromkeys(examples.contexts, spec.context_tokens)
        capacity = list(self._widths.values())

        messages = [
            m for m in with_reference_history(dialogues) if m.turn.reference and m.turn.source.strip()
        ]
        messages += [_mirrored(message) for message in messages] if mirror else []
        messages = [message for message in messages if message.turn.direction in spec.directions]
        lengths = np.array(
            [[len(e[name]) for name in self._widths] for e in map(examples.to_learn, messages)]
        )
        fitting = np.flatnonzero((lengths.reshape(-1, len(capacity)) <= capacity).all(1))
        if not len(fitting):
            raise CpccError(
                f"no {' or '.join(spec.directions)} turn has a reference and fits {spec.row_tokens} tokens"
            )
        self.counts = {"examples": len(fitting), "longer_than_a_row": len(messages) - len(fitting)}
        self._rows = [[messages[fitting[i]] for i in row] for row in pack(lengths[fitting], capacity, seed)]
        self._widths |= dict.fromkeys(("language", "role"), examples_per_row(spec.row_tokens))
        self._augmenter = None if examples.plain else Augmenter(m.turn for row in self._rows for m in row)

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, indices: np.ndarray, places: np.ndarray) -> Arrays:
        rows = [self._row(self._rows[index], place) for index, place in zip(indices, places, strict=True)]
        return collate(rows, self._widths)

    def _row(self, messages: list[Message], place: int) -> list[Arrays]:
        """If its varied examples overfill the row, random ones sit this epoch out."""
        row = []
        if self._augmenter:
            random = Random(f"{self._seed} {place}")
            for message in random.sample(messages, len(messages)):
                pair = self._augmenter.vary(
                    message.turn, marked_pair(message.turn, self._examples.vocabulary), random
                )
                row.append(self._examples.to_learn(message, pair.slotted(random)))
                if any(
                    sum(len(each[side]) for each in row) > self._widths[side] for side in ("source", "target")
                ):
                    row.pop()
        return row or [self._examples.to_learn(message) for message in messages]


def _mirrored(message: Message) -> Message:
    turn = message.turn
    mirrored = replace(
        turn,
        source_language=turn.target_language,
        target_language=turn.source_language,
        source=turn.reference or "",
        reference=turn.source,
    )
    return Message(mirrored, message.history)
