"""Bilingual dialogues in memory. A direction is written `en-de`; a language is a lower-case code."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Turn:
    """One message as it was typed, and a person's translation if there is one."""

    speaker: str
    source_language: str
    target_language: str
    source: str
    reference: str | None = None
    index: int = 0
    """Place among all the turns of its file, from 0. Dialogues may be interleaved there."""

    @property
    def direction(self) -> str:
        return f"{self.source_language}-{self.target_language}"


@dataclass(frozen=True, slots=True)
class Dialogue:
    id: str
    turns: tuple[Turn, ...]


def both_directions(languages: tuple[str, str]) -> tuple[str, str]:
    return "-".join(languages), "-".join(reversed(languages))


def languages_in(direction: str) -> tuple[str, str]:
    source, target = direction.split("-")
    return source, target


def in_file_order(dialogues: Iterable[Dialogue]) -> list[Turn]:
    """The turns in the order that a file of translations follows."""
    return sorted((turn for dialogue in dialogues for turn in dialogue.turns), key=lambda turn: turn.index)


def single_turns(pairs: Mapping[str, Iterable[tuple[str, str]]]) -> list[Dialogue]:
    """Each direction's (source, reference) pairs as dialogues with no history."""
    rows = ((*languages_in(direction), *pair) for direction, its_pairs in pairs.items() for pair in its_pairs)
    return [
        Dialogue(str(index), (Turn("", source_language, target_language, source, reference, index),))
        for index, (source_language, target_language, source, reference) in enumerate(rows)
    ]
