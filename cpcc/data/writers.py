"""A dialogue file again, in its own format, with translations where the references go."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import simplejson

from cpcc.data import readers, tabular
from cpcc.data.dialogue_store import read_stored, stored_bytes
from cpcc.data.text import read_text

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]\d+([.,]\d+)?([eE][+-]?\d+)?\s*")


def with_translations(path: Path, translations: Sequence[str]) -> bytes:
    """`path` is a file that `read_dialogues` accepts, and `translations` follow its order."""
    if path.suffix.lower() == ".arrow":
        return _arrow(path, translations)
    text = read_text(path)
    if readers.is_json(text, path):
        # Half of a surrogate pair, in a field that nothing reads, goes back to its JSON escape.
        return _json(text, translations).encode(errors="backslashreplace")
    # Excel needs the byte order mark to recognise UTF-8.
    return _table(text, path, translations).encode("utf-8-sig")


def _arrow(path: Path, translations: Sequence[str]) -> bytes:
    dialogues = read_stored(path)
    places = sorted(turn.index for dialogue in dialogues for turn in dialogue.turns)
    by_index = dict(zip(places, translations, strict=True))
    filled = (
        replace(d, turns=tuple(replace(turn, reference=by_index[turn.index]) for turn in d.turns))
        for d in dialogues
    )
    return stored_bytes(filled)


def _json(text: str, translations: Sequence[str]) -> str:
    # Numbers stay as they were typed, which the standard library cannot do.
    decoder = simplejson.JSONDecoder(
        parse_int=simplejson.RawJSON, parse_float=simplejson.RawJSON, parse_constant=simplejson.RawJSON
    )
    next_value = re.compile(r"\S").search
    values, end = [], 0
    while found := next_value(text, end):
        value, end = decoder.raw_decode(text, found.start())
        values.append(value)
    for (turn, field), translation in zip(_json_turns(values), translations, strict=True):
        keys = {tabular.column_name(key): key for key in turn}
        turn[keys.get("reference") or keys.get(field, field)] = translation
    indent = 2 if len(values) == 1 and "\n" in text.strip() else None
    return "".join(f"{simplejson.dumps(value, ensure_ascii=False, indent=indent)}\n" for value in values)


def _json_turns(values: list[Any]) -> Iterator[tuple[dict[str, Any], str]]:
    """Each turn, and the field that its format has for a translation."""
    for value in values:
        if isinstance(value, list):
            yield from ((turn, "reference") for turn in value)
        elif all(isinstance(turns, list) for turns in value.values()):
            yield from ((turn, "target") for turns in value.values() for turn in turns)
        else:
            yield value, "reference"


def _table(text: str, path: Path, translations: Sequence[str]) -> str:
    header = tabular.find_header(text, path, readers.LAYOUTS)
    headings, columns = [cell.strip() for cell in header.cells], header.columns
    if "source_language" in columns and "reference" not in columns:
        headings, columns = [*headings, "reference"], [*columns, "reference"]
    # The named cells find the place for the translation. These include the columns without a name.
    all_cells = dict(tabular.rows_below(header, text, path))
    output = io.StringIO()
    # Quoted, since a spreadsheet may also split at a separator that is not this file's.
    writer = csv.writer(output, delimiter=header.delimiter, quoting=csv.QUOTE_ALL)
    writer.writerow(map(_as_text, headings))
    for (line, named), translation in zip(
        tabular.parse_table(text, path, readers.LAYOUTS), translations, strict=True
    ):
        cells = (all_cells[line] + [""] * len(columns))[: len(columns)]
        cells[columns.index(_translation_column(named))] = translation
        writer.writerow(map(_as_text, cells))
    return output.getvalue()


def _translation_column(cells: dict[str, str]) -> str:
    if "source_language" in cells:
        return "reference"
    return "utterance" if cells["speaker"].strip().lower() in readers.BMELD_CHINESE_SPEAKERS else "target"


def _as_text(cell: str) -> str:
    """Behind an apostrophe, a spreadsheet does not run a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
