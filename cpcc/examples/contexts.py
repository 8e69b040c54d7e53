"""From a message and its history to model input (section 4.1), for training and translation alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from cpcc.caches import text_cache
from cpcc.data.cleaning import normalize
from cpcc.data.dialogues import Dialogue, Turn
from cpcc.data.vocabulary import CLS, END, SEP, Vocabulary
from cpcc.data.wording.cues import Cues, history_cues, text_in
from cpcc.data.wording.grammar import grammar_of
from cpcc.data.wording.slots import Slotted, readable
from cpcc.data.wording.spans import MARK, Marked, mark_spans
from cpcc.examples.history import History
from cpcc.examples.marked_pairs import marked_pair
from cpcc.spec import MAX_TURNS, ModelSpec

Context = Literal["role_history", "source_history", "target_history", "typed_history"]
"""The paper's C_role, C_X and C_Y, and the mixed-language history as people typed it."""

Arrays = dict[str, np.ndarray]
"""An example or, with a leading axis, rows of examples laid end to end and filled up with PAD.

`source` and `target` hold sentences that each close with END. In `source`, each cue follows its
sentence after a SEP. `language` (the decoder's first token) and `role` hold one value an example.
Each context opens with CLS, and has a token, a role and a turn at each position.
"""


class Message(NamedTuple):
    """A turn and those before it, in its two languages. Their `reference` is what the model may see."""

    turn: Turn
    history: Sequence[Turn]


def with_reference_history(dialogues: Iterable[Dialogue]) -> list[Message]:
    """Every turn, in file order."""
    messages = []
    for dialogue in dialogues:
        history = History()
        for turn in dialogue.turns:
            messages.append(Message(turn, history.before(turn)))
            history.add(turn)
    return sorted(messages, key=lambda message: message.turn.index)


@text_cache
def _turn_tokens(vocabulary: Vocabulary, text: str, language: str, plain: bool) -> list[int]:
    """A whole turn's tokens. Unless `plain`, its spans are left out."""
    text = normalize(text, language) if plain else readable(mark_spans(text), language, vocabulary).text
    return vocabulary.encode_one(" ".join(MARK.sub(" ", text).split()), language)


@dataclass(frozen=True)
class Examples:
    """Builds the examples that one model reads."""

    spec: ModelSpec
    vocabulary: Vocabulary
    contexts: tuple[Context, ...]
    plain: bool = False
    """Text is only normalised, and has no slots."""

    def read(self, sentence: Marked, language: str) -> Slotted | None:
        """The sentence as the model reads it. None if it is too long, or has too many spans."""
        if self.plain:
            slotted = Slotted.of(Marked(normalize(sentence.text, language)))
        else:
            slotted = Slotted.of(readable(sentence, language, self.vocabulary))
        fits = slotted and len(self.tokens(slotted.text, language, is_source=True)) < self.spec.row_tokens
        return slotted if fits else None

    def tokens(self, text: str, language: str, is_source: bool = False) -> list[int]:
        """Of text that may hold slots."""
        tokens = self.vocabulary.encode_with_slots(text, language, is_source)
        if self.spec.knows_slots:
            return tokens
        stand_ins = dict(zip(self.vocabulary.slot_tokens, self.vocabulary.stand_in_tokens, strict=True))
        return [stand_ins.get(token, token) for token in tokens]

    def to_translate(self, message: Message, source: str, cues: Cues | None = None) -> Arrays:
        """The model reads `source` in place of the message's text, and `cues` in place of its history's."""
        tokens = self.tokens(source, message.turn.source_language, is_source=True)
        tokens += self.cue_tokens(cues or self.cues(message, source), message.turn)
        example: dict[str, object] = {
            "source": [*self.spec.variant.prompts.get(message.turn.direction, ()), *tokens, END],
            "language": [self.vocabulary.language_token(message.turn.target_language)],
            "role": [self.spec.role(message.turn.speaker)],
        }
        for context in self.contexts:
            example[context] = self._context(context, message)
        return {name: np.array(values, np.int32) for name, values in example.items()}

    def to_learn(
        self, message: Message, pair: tuple[str, str] | None = None, cues: Cues | None = None
    ) -> Arrays:
        """`pair` is a source and target to take in place of the turn's own."""
        source, target = pair or self.pair(message.turn)
        tokens = self.tokens(target, message.turn.target_language)
        return self.to_translate(message, source, cues) | {"target": np.array([*tokens, END], np.int32)}

    def pair(self, turn: Turn) -> tuple[str, str]:
        """The target is not normalised, so that the model learns to punctuate as its references do."""
        if self.plain:
            return normalize(turn.source, turn.source_language), " ".join((turn.reference or "").split())
        return marked_pair(turn, self.vocabulary).slotted()

    def cues(self, message: Message, sentence: str) -> Cues:
        """What the history has to say about one sentence of the message."""
        if not (self.spec.cues and self.contexts):
            return Cues()
        return history_cues(message.turn, message.history, sentence, self.spec.cues)

    def has_room(self, cues: Cues, turn: Turn) -> bool:
        return sum(map(len, self._written(cues, turn))) <= self.spec.cue_tokens

    def cue_tokens(self, cues: Cues, turn: Turn) -> list[int]:
        """A cue is left out if there is no room for all of it."""
        tokens: list[int] = []
        for cue in self._written(cues, turn):
            tokens += cue if len(tokens) + len(cue) <= self.spec.cue_tokens else ()
        return tokens

    def _written(self, cues: Cues, turn: Turn) -> list[list[int]]:
        source, target = (
            partial(_turn_tokens, self.vocabulary, language=language, plain=False)
            for language in (turn.source_language, turn.target_language)
        )
        # The usual form of address needs no cue.
        usual = self.spec.cues and self.spec.cues.address.get(turn.target_language)
        grammar, form = grammar_of(turn.target_language), cues.form if cues.form != usual else None
        words = form and grammar.address[form].words, cues.gender and grammar.genders[cues.gender].words
        pairs = [[SEP, *source(pair.source), CLS, *target(pair.target)] for pair in cues.pairs]
        return [[SEP, *target(text)] for text in words if text] + pairs

    def _context(self, context: Context, message: Message) -> np.ndarray:
        current, history = message
        earlier = (
            (distance, turn)
            for distance, turn in enumerate(reversed(history), 1)
            if context != "role_history" or turn.speaker.casefold() == current.speaker.casefold()
        )
        tokens: list[int] = []
        roles: list[int] = []
        turns: list[int] = []
        for distance, turn in islice(earlier, self.spec.context_turns):
            language = {"target_history": current.target_language, "typed_history": turn.source_language}.get(
                context, current.source_language
            )
            utterance = [SEP, *_turn_tokens(self.vocabulary, text_in(turn, language), language, self.plain)]
            room = self.spec.context_tokens - len(tokens)
            if tokens and len(utterance) > room:
                break
            utterance = utterance[-room:]
            tokens[:0] = utterance
            roles[:0] = [self.spec.role(turn.speaker)] * len(utterance)
            turns[:0] = [min(distance, MAX_TURNS - 1)] * len(utterance)
        # The oldest utterance's [sep] gives way to [cls], which belongs to the current turn.
        return np.array(
            [[CLS, *tokens[1:]], [self.spec.role(current.speaker), *roles[1:]], [0, *turns[1:]]]
        ).T


def collate(rows: Sequence[Sequence[Arrays]], widths: dict[str, int] | None = None) -> Arrays:
    """Lays out each row's examples. Without `widths`, every array is as wide as its fullest row."""
    arrays = {}
    for name, first in rows[0][0].items():
        joined = [np.concatenate([example[name] for example in row]) for row in rows]
        width = widths[name] if widths else max(map(len, joined))
        arrays[name] = np.zeros((len(rows), width, *first.shape[1:]), np.int32)
        for row, values in zip(arrays[name], joined, strict=True):
            row[: len(values)] = values
    return arrays
