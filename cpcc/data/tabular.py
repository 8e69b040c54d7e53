"""CSV as people and spreadsheets save it. Every cell stays text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cpcc.data.text import read_text
from cpcc.errors import CpccError

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 50


class Row(NamedTuple):
    line: int
    """Where the row starts in its file, from 1."""
    cells: dict[str, str]
    """By column name, with a header such as `Source Language` written `source_language`."""


class NoHeaderError(CpccError):
    """Nothing in the file resembles the header that was asked for."""


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    required: Sequence[str]

    @property
    def columns(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]

    @property
    def missing(self) -> list[str]:
        return [column for column in self.required if column not in self.columns]


def column_name(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows that are not empty, below the first line that names all the required columns."""
    return list(parse_table(read_text(path), path, [required]))


def parse_table(text: str, path: Path, layouts: Sequence[Sequence[str]]) -> Iterator[Row]:
    """As `read_table`, for a header that may have any one of several sets of required columns."""
    header = find_header(text, path, layouts)
    columns = header.columns
    if repeated := [column for column in columns if column and columns.count(column) > 1]:
        raise CpccError(f"{path}, line {header.line}: two columns are named '{repeated[0]}'. Rename one.")
    fewest_cells = max(map(columns.index, header.required)) + 1
    for line, cells in rows_below(header, text, path):
        if not "".join(cells).strip() or cells == header.cells:
            continue
        if len(cells) < fewest_cells or "".join(cells[len(columns) :]).strip():
            raise CpccError(
                f"{path}, line {line}: the header has {len(columns)} cells and this row has {len(cells)}. "
                f"Put double quotes around text that holds {header.delimiter!r} or a line break."
            )
        cells += [""] * (len(columns) - len(cells))
        yield Row(line, {column: cell for column, cell in zip(columns, cells, strict=False) if column})


def find_header(text: str, path: Path, layouts: Sequence[Sequence[str]]) -> _Header:
    lines = islice(io.StringIO(text, newline=None), HEADER_SEARCH_LINES)
    candidates = [
        _Header(number, delimiter, next(csv.reader([line], delimiter=delimiter)), required)
        for number, line in enumerate(lines, 1)
        if len(line) < csv.field_size_limit()
        for delimiter in DELIMITERS
        for required in layouts
    ]
    if complete := [header for header in candidates if not header.missing]:
        return complete[0]
    if partial := [header for header in candidates if len(header.required) - len(header.missing) > 1]:
        closest = min(partial, key=lambda header: len(header.missing))
        raise CpccError(
            f"{path}, line {closest.line}: the header lacks {', '.join(closest.missing)}. "
            f"It needs the columns {', '.join(closest.required)}."
        )
    raise NoHeaderError(f"{path} needs a header with the columns {', '.join(layouts[0])}.")


def rows_below(header: _Header, text: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        islice(io.StringIO(text, newline=None), header.line, None),
        delimiter=header.delimiter,
        # A leading space is part of a cell's text, unless the header is typed as `a, b, c` too.
        skipinitialspace=all(cell.startswith(" ") for cell in header.cells[1:]),
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            yield line, cells
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise CpccError(
            f"{path}, line {line}: {error}. A cell that opens with a double quote must end with one, "
            "and quotes inside it are written twice."
        ) from None
