"""Which columns or keys of parallel text hold which language."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from cpcc.data.fields import column_name, text_field
from cpcc.data.formats.language_check import identify_language
from cpcc.data.formats.tables import Row, is_blank
from cpcc.data.languages import COMMON_LANGUAGES, language_called, language_of, without_variety
from cpcc.data.text import MAX_LINE_CHARACTERS
from cpcc.errors import CpccError
from cpcc.notices import notice

HEADER_ROWS = 5
"""A header may follow a title, within this many rows of the top."""
SAMPLE_ROWS = 10_000
"""The rows from which a table's layout is judged."""

_HEADING_LANGUAGES = COMMON_LANGUAGES - {"id", "no"}
"""Those two more often head a column of numbers."""
_POSITIONS = {"source": 0, "src": 0, "target": 1, "tgt": 1, "trg": 1}
_BESIDE_A_CODE = re.compile("^(text|sentence|segment)_|_(sentence|segment|[a-z]{2,4})$")
"""As in `text_en` and `en_sent`."""
_PROSE = re.compile(r"[^\W\d_][.,!?]* |[^\x00-\x7f]|^[^\W\d_]+[.!?]?$")
"""What numbers, ids and addresses lack."""

type Unit = dict[str, str]
"""One sentence, by language."""
type UnitMaker = Callable[[Sequence[Any]], Unit]
type LanguageColumns = tuple[tuple[str, str], ...]
"""From `--columns`: each language, and the name or the number of its column."""


class NotParallelTextError(CpccError):
    """The file plainly holds something else, as opposed to being faulty."""


@dataclass(frozen=True)
class Sides:
    """What is known of a file before it is opened."""

    order: tuple[str, str] | None = None
    """The languages that are looked for, in the order of columns that name none. None finds any."""
    columns: LanguageColumns = ()

    @property
    def unnamed(self) -> tuple[str, str]:
        """The keys, in a unit, of a source and a target whose languages the file does not give."""
        return self.order or ("source", "target")

    @lru_cache(maxsize=1024)  # noqa: B019, since there is one small instance for each file
    def unit_maker(self, headings: tuple[str, ...]) -> UnitMaker | None:
        """What makes a unit of the values under these headings, if they are those of parallel text."""
        names = [column_name(heading) for heading in headings]
        if self.columns and all(column in names for _, column in self.columns):
            return _by_place({language: names.index(column) for language, column in self.columns})
        target = next((name for name in ("reference", "target") if name in names), "target")
        if {"source_language", "target_language", "source", target} <= set(names):
            return _by_row(*map(names.index, ("source_language", "target_language", "source", target)))
        codes = [self.language_of_heading(name) for name in names]
        plain = [code or self._position(name) for code, name in zip(codes, names, strict=True)]
        stems = [_BESIDE_A_CODE.sub("", name) for name in names]
        loose = [
            a or self.language_of_heading(b) or self._position(b) for a, b in zip(plain, stems, strict=True)
        ]
        # Only where nothing is headed as the target, and each row's source is in the same language.
        references = () if {"language", "source_language"} & set(names) else ("ref", "reference")
        last = [self.unnamed[1] if name in references else a for a, name in zip(loose, names, strict=True)]
        called = [code or language_called(name) for code, name in zip(codes, names, strict=True)]
        for languages in (codes, plain, loose, last, called):
            if self._are_enough(languages):
                return _by_place({language: languages.index(language) for language in languages if language})
        return None

    def language_of_heading(self, name: str) -> str | None:
        language = language_of(name)
        expected = _HEADING_LANGUAGES | set(map(without_variety, self.order or ()))
        return language if language and without_variety(language) in expected else None

    def _position(self, name: str) -> str | None:
        return self.unnamed[_POSITIONS[name]] if name in _POSITIONS else None

    def _are_enough(self, languages: Sequence[str | None]) -> bool:
        """Two columns for one language leave it open which to take."""
        single = [language for language in languages if language and languages.count(language) == 1]
        return len(single) > 1 and set(map(without_variety, self.order or ())) <= set(
            map(without_variety, single)
        )


def _by_place(places: Mapping[str, int]) -> UnitMaker:
    return lambda cells: {language: cells[place] for language, place in places.items()}


def _by_row(first_language: int, second_language: int, first: int, second: int) -> UnitMaker:
    """For a table in which each row names its own languages."""
    return lambda cells: {
        language_of(str(cells[first_language])) or "": cells[first],
        language_of(str(cells[second_language])) or "": cells[second],
    }


def record_unit(record: Any, plain: Callable[[Any], Any], sides: Sides, path: Path, number: int) -> Unit:
    """From an object of JSON or a row of Parquet, whose numbers `plain` turns into text."""
    # This is where Hugging Face keeps the sides.
    if isinstance(record, dict) and isinstance(record.get("translation"), dict):
        record = record["translation"]
    make = sides.unit_maker(tuple(record)) if isinstance(record, dict) else None
    if not make and isinstance(record, dict) and record and all(map(sides.language_of_heading, record)):
        # In a corpus of many languages, a sentence may lack some.
        make = _by_place({language_of(key) or key: place for place, key in enumerate(record)})
    if not make:
        found = f"has the fields {', '.join(record)[:300]}" if isinstance(record, dict) else "is no object"
        raise (NotParallelTextError if number == 1 else CpccError)(
            f"{path}, record {number}: this {found}, and parallel text needs {' and '.join(sides.unnamed)}. "
            f"If those have other names, give them as in {_columns_example(sides, 'first', 'second')}."
        )
    unit = {language: plain(text) for language, text in make(list(record.values())).items()}
    where = f"{path}, record {number}"
    return {language: text_field(unit, language, where, "", MAX_LINE_CHARACTERS) for language in unit}


def has_header(rows: Iterable[Row], sides: Sides) -> bool:
    return any(sides.unit_maker(tuple(map(str, cells))) for _, cells in islice(rows, HEADER_ROWS))


def table_units(rows: Iterable[Row], path: Path, sides: Sides) -> Iterator[Unit]:
    rows = iter(rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if all(is_blank(cells) for _, cells in sample):
        return
    skipped, width, make = _layout([[str(cell) for cell in cells] for _, cells in sample], path, sides)
    for line, cells in chain(sample[skipped:], rows):
        if len(cells) != width:
            # Blank lines and empty trailing cells are harmless; any other misfit could misalign the pair.
            if not is_blank(cells[width:] or cells):
                raise CpccError(
                    f"{path}, line {line}: expected {width} columns and found {len(cells)}: "
                    f"{cells[0][:40]!r}. Put each pair on one line with a tab between its sides, or in a "
                    ".csv file with quotes around each. Under a title, add a header that names the columns "
                    f"{' and '.join(sides.unnamed)}."
                )
            cells = cells + [""] * width
        yield make(cells)


def _layout(sample: Sequence[list[str]], path: Path, sides: Sides) -> tuple[int, int, UnitMaker]:
    """The number of rows before the first pair, the cells in a row, and what makes a unit of them."""
    filled = [cells for cells in sample if not is_blank(cells)]
    [(width, _)] = Counter(map(len, filled)).most_common(1)
    usual = [cells for cells in filled if len(cells) == width]
    is_labelled = _most(map(_names_its_languages, usual[:500]))
    for number, cells in enumerate(sample[:HEADER_ROWS], 1):
        if is_labelled and _names_its_languages(cells):
            break
        if make := sides.unit_maker(tuple(cells)):
            others = (row for row in filled[:500] if row is not cells and len(row) == len(cells))
            # Codes that stand in most rows are labels, and no header.
            if not _most(make(row) == make(cells) for row in others):
                return number, len(cells), make
    if is_labelled:
        return 0, width, _by_row(0, 1, 2, 3)
    if not _most(not is_blank(cells[2:]) for cells in filled):
        width = 2
    numbers = {language: int(column) - 1 for language, column in sides.columns if column.isdecimal()}
    if len(numbers) == 2 and set(numbers.values()) <= set(range(width)):
        return 0, width, _by_place(numbers)
    _refuse_other_languages(filled[0], path, sides)
    places = (0, 1)
    if width > 2:
        places = _sentence_columns(usual, path, sides)
        notice(f"{path} has no header, so columns {places[0] + 1} and {places[1] + 1} are read as the pair.")
    elif all(map(str.isidentifier, filled[0])) and _most(" " in "".join(cells) for cells in usual[:500]):
        notice(
            f"{path}: the first row, {', '.join(filled[0])[:100]!r}, is read as a pair. If it is a header, "
            f"give its names as in {_columns_example(sides, 'NAME', 'NAME')}."
        )
    return 0, width, _by_place(dict(zip(sides.unnamed, places, strict=True)))


def _names_its_languages(cells: Sequence[str]) -> bool:
    """As a row of the Tatoeba Challenge does."""
    return len(cells) > 3 and bool(language_of(cells[0]) and language_of(cells[1]))


def _refuse_other_languages(cells: Sequence[str], path: Path, sides: Sides) -> None:
    """A header such as `en, fr` must not pass for a pair of an en-de corpus."""
    codes = [language_of(cell) for cell in cells if not cell.istitle()]
    named = [code for code in codes if code and without_variety(code) in _HEADING_LANGUAGES]
    if sides.order and len(set(named)) > 1 and set(named) & set(sides.order):
        raise CpccError(
            f"{path}: the header is {', '.join(cells)[:300]}, but one column each is needed for "
            f"{' and '.join(sides.order)}. Check data.languages, or choose two with --columns."
        )


def _sentence_columns(rows: Sequence[list[str]], path: Path, sides: Sides) -> tuple[int, int]:
    """Without a header, the pair is told from scores, addresses and credits by its text."""
    columns = list(zip(*rows[:500], strict=True))
    prose = [place for place, texts in enumerate(columns) if _most(map(_is_prose, texts))]
    if len(prose) == 2:
        return prose[0], prose[1]
    for first, second in pairwise(prose):
        found = {identify_language(columns[first]), identify_language(columns[second])}
        if not sides.order or found == set(map(without_variety, sides.order)):
            return first, second
    raise NotParallelTextError(
        f"{path} has {len(columns)} columns and no header that names {' and '.join(sides.unnamed)}: it "
        f"starts with {', '.join(rows[0])[:100]!r}. Choose two by name or number, as in "
        f"{_columns_example(sides, '2', '3')}."
    )


def _most(answers: Iterable[bool]) -> bool:
    counts = Counter(answers)
    return counts[True] > counts[False]


def _is_prose(text: str) -> bool:
    return bool(_PROSE.search(text[:200]))


def _columns_example(sides: Sides, first: str, second: str) -> str:
    languages = sides.order or ("en", "de")
    return f"--columns {languages[0]}={first},{languages[1]}={second}"
