"""CSV and TSV as people, scripts and spreadsheets save them. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from cpcc.data.fields import (
    MAX_MESSAGE_CHARACTERS,
    Columns,
    Fields,
    Record,
    is_translation_field,
    translation_field,
)
from cpcc.data.formats import tables
from cpcc.data.formats.sides import SAMPLE_ROWS, Sides, Unit, has_header, table_units
from cpcc.data.formats.tables import Header, Needs, Row
from cpcc.data.text import decode, read_text, stream_lines, without_compression
from cpcc.errors import CpccError

DELIMITERS = ",;\t|"

_FORMULA = re.compile(r"'*\s*[=+\-@]")
"""With any apostrophes before it, so that `_unguarded` undoes exactly what `_guarded` did."""
_NUMBER = re.compile(r"\s*[+-]\d+([.,]\d+)?([eE][+-]?\d+)?\s*")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_table(path: Path, required: Sequence[str]) -> list[tuple[int, Fields]]:
    """The line and the named cells of each row below the first one that names the required columns."""
    return list(tables.named_cells(*_parse(_lines(read_text(path)), path, tables.named_columns(required))))


def records(data: bytes, path: Path, columns: Columns) -> Iterator[Record]:
    header, rows = _parse(_lines(decode(data, path)), path, tables.dialogue_columns(columns))
    return (Record(f"{path}, line {line}", cells) for line, cells in tables.named_cells(header, rows))


def with_translations(data: bytes, path: Path, columns: Columns, translations: Sequence[str]) -> bytes:
    lines = _lines(decode(data, path))
    header, rows = _parse(lines, path, tables.dialogue_columns(columns))
    heading, width, remaining = translation_field(header.names), len(header.cells), iter(translations)
    # Excel obeys a line such as `sep=;`, but then ignores the byte order mark.
    titles = [_split(line, header.delimiter) for line in lines[: header.line - 1] if line[:4] != "sep="]
    table = [*titles, [*header.cells, heading]]
    for _, cells in rows:
        if not tables.is_blank(cells):
            added = next(remaining) if tables.is_data(cells, header) else heading
            cells = [*(cells + [""] * width)[:width], added]
        table.append(cells)
    output = io.StringIO()
    # Quoted, since a spreadsheet may also split at a separator that is not this file's.
    writer = csv.writer(output, delimiter=header.delimiter, quoting=csv.QUOTE_ALL)
    writer.writerows(map(_guarded, cells) for cells in table)
    # Excel needs the byte order mark to recognise UTF-8.
    return output.getvalue().encode("utf-8-sig")


def _guarded(cell: str) -> str:
    """Behind an apostrophe, a spreadsheet does not run a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if _guarded(cell[1:]) == cell else cell


def _lines(text: str) -> list[str]:
    return list(io.StringIO(text, newline=None))


def _split(line: str, delimiter: str) -> list[str]:
    """One line by itself, which may be any text."""
    cut = line[: csv.field_size_limit()].replace("\r", " ").rstrip("\n")
    return next(csv.reader([cut], delimiter=delimiter), [])


def _parse(lines: Sequence[str], path: Path, needs: Needs) -> tuple[Header, list[Row]]:
    """The header, and every row below it."""
    candidates = [
        Header(number, _split(line, delimiter), delimiter)
        for number, line in enumerate(lines[: tables.HEADER_SEARCH_ROWS], 1)
        for delimiter in DELIMITERS
    ]
    header = tables.find_header(candidates, needs, path)
    rows = _rows_below(header, lines, path, fewest=tables.fewest_cells(header, needs))
    if any(map(is_translation_field, header.names)):  # So we may have written it.
        header = header._replace(cells=list(map(_unguarded, header.cells)))
        rows = [(line, list(map(_unguarded, cells))) for line, cells in rows]
    return header, rows


def _rows_below(header: Header, lines: Sequence[str], path: Path, fewest: int) -> list[Row]:
    delimiter, width = header.delimiter, len(header.cells)
    # Whatever quotes a header also quotes its cells with care.
    trusts_quotes = lines[header.line - 1].startswith('"')
    if delimiter == "\t" and not trusts_quotes and (plain := _unquoted_tsv(header, lines)):
        return plain
    # A leading space is part of a cell's text, unless the header is typed as `a, b, c` too.
    spaced = all(cell.startswith(" ") for cell in header.cells[1:])
    rows = []
    for line, cells in _csv_rows(lines[header.line :], path, delimiter, header.line + 1, spaced):
        if not tables.is_blank(cells) and (len(cells) < fewest or not tables.is_blank(cells[width:])):
            raise CpccError(
                f"{path}, line {line}: the header has {width} cells and this row has {len(cells)}: "
                f"{delimiter.join(cells)[:60]!r}. "
                f"Put double quotes around text that holds {delimiter!r} or a line break."
            )
        if not trusts_quotes:
            _check_no_row_is_swallowed(cells, delimiter, range(fewest, width + 1), f"{path}, line {line}")
        rows.append((line, cells))
    return rows


def _unquoted_tsv(header: Header, lines: Sequence[str]) -> list[Row] | None:
    """The rows, if each line is a whole one and some quote cannot be around a cell. All quotes are text."""
    below = enumerate(lines[header.line :], header.line + 1)
    rows = [(line, text.rstrip("\n").split("\t")) for line, text in below]
    is_whole = all(len(cells) == len(header.cells) or tables.is_blank(cells) for _, cells in rows)
    opening = (cell for _, cells in rows for cell in cells if cell.startswith('"'))
    return rows if is_whole and not all(map(_QUOTED.fullmatch, opening)) else None


def _check_no_row_is_swallowed(cells: Sequence[str], delimiter: str, widths: range, where: str) -> None:
    """A message may open with a quote, and a later one end with `15"`. A row may have any of `widths`."""
    text = delimiter.join(cells)
    if "\n" not in text:
        return
    found = [line.count(delimiter) + 1 for line in text.split("\n") if line.strip()]
    # Prose has commas enough to pass for a short row, but not tabs.
    whole = widths if delimiter == "\t" else (widths[-1], len(cells))
    if len(found) > 1 and all(width in whole for width in found):
        raise CpccError(
            f"{where}: a quote opens a cell here that takes in what looks like further rows. "
            "Put quotes around every cell and heading, and write quotes inside them twice."
        )


def _csv_rows(
    lines: Iterable[str], path: Path, delimiter: str, first_line: int = 1, spaced: bool = False
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        if "limit" in str(error) and first_line + reader.line_num == line + 1:
            cause = f"a cell passes the limit of {MAX_MESSAGE_CHARACTERS:,} characters. Split the text."
        elif "limit" in str(error):
            cause = (
                f"a cell of several lines passes the limit of {MAX_MESSAGE_CHARACTERS:,} characters. "
                "Split the text, or add the double quote that should end the cell."
            )
        else:
            cause = (
                f"{error}. A cell that opens with a double quote must end with one, "
                "and quotes inside it are written twice."
            )
        raise CpccError(f"{path}, line {line}: {cause}") from None


def units(path: Path, sides: Sides) -> Iterator[Unit]:
    lines = stream_lines(path)
    sample = list(islice(lines, SAMPLE_ROWS))
    delimiter = _delimiter(sample, path, sides)
    if delimiter != "\t":
        return table_units(_comma_separated(sample, lines, path, delimiter), path, sides)
    rows: Iterator[list[str]] = (line.split("\t") for line in chain(sample, lines))
    if _is_quoted_by_spreadsheet([cell for line in sample for cell in line.split("\t") if cell]):
        rows = (list(map(_unquoted, cells)) for cells in rows)
    return table_units(enumerate(rows, 1), path, sides)


def _delimiter(sample: Sequence[str], path: Path, sides: Sides) -> str:
    """Of parallel text. Prose is full of commas, so they count only with a header or a name that says so."""
    filled = [line for line in sample if line.strip()]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return "\t"
    for delimiter in DELIMITERS:
        if has_header(enumerate(_split(line, delimiter) for line in sample), sides):
            return delimiter
    if without_compression(path).suffix.lower() != ".csv":
        return "\t"

    def rows_split_alike(delimiter: str) -> int:
        widths = Counter(len(_split(line, delimiter)) for line in filled[:1000])
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    # On a tie the commas are the sentences' own.
    return max(reversed(DELIMITERS), key=rows_split_alike)


def _comma_separated(sample: Sequence[str], rest: Iterable[str], path: Path, delimiter: str) -> Iterator[Row]:
    lines = (line.replace("\r", " ") + "\n" for line in chain(sample, rest))
    # Space at the start of a sentence means nothing, and would hide a quote.
    for line, cells in _csv_rows(lines, path, delimiter, spaced=True):
        # Nobody writes prose between commas without quoting it.
        if delimiter != "," and not sample[0].startswith('"'):
            _check_no_row_is_swallowed(cells, delimiter, range(len(cells) + 1), f"{path}, line {line}")
        yield line, cells


def _is_quoted_by_spreadsheet(cells: Sequence[str]) -> bool:
    """Raw corpora hold sentences in quotes too, but not by any of a spreadsheet's rules."""
    quoting = [cell for cell in cells if '"' in cell]
    quoted = list(filter(_QUOTED.fullmatch, quoting))
    if quoted == quoting and (quoted == cells or any('""' in cell[1:-1] for cell in quoted)):
        return True
    with_marks = ([cell for cell in cells if re.search(marks, cell)] for marks in (",", ";", "[,;]"))
    return bool(quoted) and quoted in with_marks


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
