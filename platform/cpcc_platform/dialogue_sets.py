"""Dialogues stored under the root as Arrow, named by their content, where every node can read them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from cpcc.data.config import DataConfig
from cpcc.data.dialogue_store import stored_bytes
from cpcc.data.dialogues import Dialogue, in_file_order
from cpcc.data.readers import languages_of, read_dialogues
from cpcc.errors import CpccError
from cpcc_platform.storage import Location, digest

log = logging.getLogger(__name__)

DIALOGUES_PER_HELD_OUT = 20
MAX_HELD_OUT = 100


class Splits(NamedTuple):
    languages: tuple[str, str]
    train: Location
    dev: Location
    test: Location | None
    dev_directions: frozenset[str]
    """Those in which the dev set has a reference."""


def read(source: Location | str) -> list[Dialogue]:
    return read_dialogues((Location(source) if isinstance(source, str) else source).fetch())


def read_with_references(source: str) -> list[Dialogue]:
    dialogues = read(source)
    if not any(turn.reference for turn in in_file_order(dialogues)):
        raise CpccError(f"{Location(source)} has no reference translations, which training and scoring need")
    return dialogues


def store(dialogues: Sequence[Dialogue], root: Location) -> Location:
    location = root / "dialogues" / f"{digest(list(dialogues))}.arrow"
    if not location.exists():
        location.write_bytes(stored_bytes(dialogues))
    return location


def store_splits(data: DataConfig, root: Location) -> Splits:
    """Checks and stores the dialogues. Without `data.dev`, some training dialogues are held out."""
    if not data.train:
        raise CpccError("no training dialogues are named; give --train FILE, or set data.train")
    train = _joined([read_with_references(source) for source in data.train])
    if data.dev:
        dev = read_with_references(data.dev)
    elif len(train) < 2:
        raise CpccError("one dialogue is too few to hold any out; give --dev FILE")
    else:
        dev = train[:: max(DIALOGUES_PER_HELD_OUT, len(train) // MAX_HELD_OUT)]
        train = [dialogue for dialogue in train if dialogue not in dev]
    test = read_with_references(data.test) if data.test else []

    seen = set(map(_text, train))
    for name, dialogues in (("dev", dev), ("test", test)):
        if repeated := sum(_text(dialogue) in seen for dialogue in dialogues):
            log.warning(
                "Warning: %d of %d %s dialogues also occur in training.", repeated, len(dialogues), name
            )
    languages = languages_of([*train, *dev, *test])
    if data.languages and set(data.languages) != set(languages):
        raise CpccError(
            f"data.languages is {list(data.languages)}, but the dialogues are in {list(languages)}"
        )
    scorable = frozenset(turn.direction for turn in in_file_order(dev) if turn.reference)
    return Splits(
        languages, store(train, root), store(dev, root), store(test, root) if test else None, scorable
    )


def _joined(files: Sequence[Sequence[Dialogue]]) -> list[Dialogue]:
    """Files may use the same ids and places, so both are numbered afresh."""
    places = count()
    return [
        Dialogue(str(number), tuple(replace(turn, index=next(places)) for turn in dialogue.turns))
        for number, dialogue in enumerate(dialogue for file in files for dialogue in file)
    ]


def _text(dialogue: Dialogue) -> tuple[str, ...]:
    return tuple(turn.source.casefold().strip() for turn in dialogue.turns)
