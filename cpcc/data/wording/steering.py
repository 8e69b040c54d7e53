"""What a user asks of the translations, and the files that say so."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Self

from cpcc.data.dialogues import (
    LanguagePair,
    both_directions,
    in_file_order,
    languages_among,
    languages_in,
    pairs_of,
)
from cpcc.data.formats.sides import NotParallelTextError
from cpcc.data.languages import covers
from cpcc.data.parallel.files import PairPicker, SingleFile
from cpcc.data.parallel.names import named_pair
from cpcc.data.parallel.sources import find_texts
from cpcc.data.readers import read_dialogues
from cpcc.data.wording.cues import Pair
from cpcc.data.wording.glossary import Glossary
from cpcc.data.wording.grammar import FORMS, Form
from cpcc.data.wording.memory import Memory
from cpcc.errors import CpccError

MAX_ENTRIES = 1_000_000


@dataclass(frozen=True)
class Steering:
    """Glossaries and memories are by direction."""

    glossaries: dict[str, Glossary] = field(default_factory=dict)
    formality: Form | None = None
    memories: dict[str, Memory] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        directions: Collection[str],
        glossary: str | Path | None = None,
        formality: Form | None = None,
        memory: str | Path | None = None,
    ) -> Self:
        if formality not in (None, *FORMS):
            raise CpccError(f"formality is {formality!r}. Give {' or '.join(FORMS)}.")
        return cls(
            read_glossaries(_existing(glossary), directions) if glossary else {},
            formality,
            _read_memories(_existing(memory), directions) if memory else {},
        )

    def overruled(self, direction: str, terms: Sequence[Pair], formality: Form | None) -> Self:
        """With terms for a direction that win over the glossary's, and any other form of address."""
        glossaries = dict(self.glossaries)
        if terms:
            glossaries[direction] = Glossary(terms, languages_in(direction), glossaries.get(direction))
        return replace(self, glossaries=glossaries, formality=formality or self.formality)


def read_glossaries(path: Path, directions: Collection[str]) -> dict[str, Glossary]:
    """For each direction that the file has terms in. A header or its name must give their languages."""
    glossaries = {}
    for languages in pairs_of(directions):
        pairs: list[Pair] = []
        with suppress(NotParallelTextError):
            pairs = _limited(PairPicker(languages).pairs(SingleFile(path, named_pair(path))), path)
        if any(all(map(str.strip, pair)) for pair in pairs):
            forward, backward = both_directions(languages)
            for direction, own in (forward, pairs), (backward, [Pair(b, a) for a, b in pairs]):
                if direction in directions:
                    glossaries[direction] = Glossary(own, languages_in(direction))
    if directions and not glossaries:
        wanted = pairs_of(directions)
        raise CpccError(
            f"{path} has no term in both {_either(wanted)}. A glossary is a table whose "
            f"header names each column's language, as in {','.join(languages_among(wanted))}."
        )
    return glossaries


def _read_memories(path: Path, directions: Collection[str]) -> dict[str, Memory]:
    """A pair also serves the opposite direction, unless that has a translation of its own."""
    given, memories = _remembered(path, list(map(languages_in, directions))), {}
    for direction in directions:
        source, target = languages_in(direction)
        if pairs := [*(Pair(b, a) for a, b in given[target, source]), *given[source, target]]:
            memories[direction] = Memory(pairs)
    if not memories:
        raise CpccError(f"{path} has no reference translation between {_either(pairs_of(directions))}.")
    return memories


def _remembered(path: Path, served: Sequence[LanguagePair]) -> dict[LanguagePair, list[Pair]]:
    """By source and target language, from dialogues or else from parallel text."""
    given: dict[LanguagePair, list[Pair]] = defaultdict(list)
    try:
        turns = in_file_order(read_dialogues(path))
    except CpccError as as_dialogues:
        try:
            for text in find_texts([str(path)], languages_among(served)):
                given[text.languages] = _limited(text.pairs(), path)
        except CpccError as as_pairs:
            raise CpccError(f"As dialogues: {as_dialogues}\nAs parallel text: {as_pairs}") from None
        return given
    for source, target in {*served, *((target, source) for source, target in served)}:
        pairs = (
            (turn.source, turn.reference)
            for turn in turns
            if turn.reference
            and covers(source, turn.source_language)
            and covers(target, turn.target_language)
        )
        given[source, target] = _limited(pairs, path)
    return given


def _either(pairs: Sequence[LanguagePair]) -> str:
    return ", or ".join(map(" and ".join, pairs))


def _limited(pairs: Iterator[tuple[str, str]], path: Path) -> list[Pair]:
    taken = [Pair(*pair) for pair in islice(pairs, MAX_ENTRIES + 1)]
    if len(taken) > MAX_ENTRIES:
        raise CpccError(f"{path} passes the limit of {MAX_ENTRIES:,} entries. Leave some out.")
    return taken


def _existing(name: str | Path) -> Path:
    if not isinstance(name, str | PathLike):
        raise CpccError(f"a glossary or memory is the path of a file, not a {type(name).__name__}.")
    if not (path := Path(name).expanduser()).is_file():
        raise CpccError(f"{path} is not a file.")
    return path
