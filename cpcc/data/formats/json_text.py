"""JSON, and JSON lines. Numbers stay as they were typed, since a message may be just `1.50`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import simplejson

from cpcc.data.fields import Columns, Record
from cpcc.data.formats import HEAD_BYTES
from cpcc.data.formats.nested import NestedTurns, Placed
from cpcc.data.formats.sides import NotParallelTextError, Sides, Unit, record_unit
from cpcc.data.text import decode, open_bytes, read_text, stream_lines
from cpcc.errors import CpccError


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep the last of two equal keys, which would lose a whole dialogue."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key '{key}' occurs twice. Rename one")
    return fields


_DECODER = simplejson.JSONDecoder(
    parse_int=simplejson.RawJSON,
    parse_float=simplejson.RawJSON,
    parse_constant=simplejson.RawJSON,
    object_pairs_hook=_without_repeats,
)
_NEXT_VALUE = re.compile(r"\S")


def records(data: bytes, path: Path, columns: Columns) -> Iterator[Record]:
    return NestedTurns(_placed(decode(data, path), path), columns, _plain).records()


def with_translations(data: bytes, path: Path, columns: Columns, translations: Sequence[str]) -> bytes:
    text = decode(data, path)
    values = _placed(text, path)
    NestedTurns(values, columns, _plain).add_translations(translations)
    indent = 2 if len(values) == 1 and "\n" in text.strip() else None
    lines = (f"{simplejson.dumps(value, ensure_ascii=False, indent=indent)}\n" for _, value in values)
    # Half of a surrogate pair, in a field that nothing reads, goes back to its JSON escape.
    return "".join(lines).encode(errors="backslashreplace")


def units(path: Path, sides: Sides) -> Iterator[Unit]:
    """JSON lines are streamed. Any other JSON is read into memory."""
    with open_bytes(path) as file:
        is_lines = re.match(rb"[^\n\[{]*\{.*\}\s*\n\s*\{", file.read(HEAD_BYTES).replace(b"\0", b""))
    if is_lines:
        lines = enumerate(stream_lines(path), 1)
        rows = (row for number, line in lines for _, row in _values(line, path, number))
    else:
        rows = (row for _, value in _values(read_text(path), path) for row in _rows(value, path))
    for number, row in enumerate(rows, 1):
        yield record_unit(row, _plain, sides, path, number)


def _rows(value: Any, path: Path) -> list[Any]:
    """Those of an array, of a wrapper such as `{"data": [...]}`, or the value itself."""
    items = value.items() if isinstance(value, dict) else [("", value)]
    lists = {key: item for key, item in items if item and isinstance(item, list) and type(item[0]) is dict}
    if len(lists) > 1:
        raise NotParallelTextError(
            f"{path} has several lists of records: {', '.join(lists)[:200]}. "
            "Save the one to be read as a file of its own, or give dialogues to --train."
        )
    return next(iter(lists.values()), [value])


def _plain(value: Any) -> Any:
    if not isinstance(value, simplejson.RawJSON):
        return value
    # NaN is how pandas writes a missing value.
    return None if value.encoded_json == "NaN" else value.encoded_json


def _placed(text: str, path: Path) -> list[Placed]:
    values = list(_values(text, path))
    if len(values) == 1 and ("\n" in text.strip() or isinstance(values[0][1], list)):
        return [(str(path), values[0][1])]
    return [(f"{path}, line {line}", value) for line, value in values]


def _values(text: str, path: Path, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """The values that follow one another in the text, one for JSON and many for JSONL, with their lines."""
    line, start, end = first_line, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except simplejson.JSONDecodeError as error:
            cause = error.msg.replace(" %r", "").removesuffix(" at")
            cause += f", at {text[error.pos : error.pos + 20]!r}"
            raise CpccError(
                f"{path}, line {first_line + error.lineno - 1}: not valid JSON ({cause})."
            ) from None
        except (ValueError, RecursionError) as error:
            raise CpccError(f"{path}, from line {line}: {error}.") from None
        yield line, value
