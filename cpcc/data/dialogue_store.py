"""Dialogues as an Arrow IPC file, with a row for each turn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from cpcc.data.dialogues import Dialogue, Turn
from cpcc.data.fields import translation_field
from cpcc.errors import CpccError

VERSION_KEY, VERSION = b"cpcc.dialogues.version", b"2"
READABLE_VERSIONS = (b"1", VERSION)
"""The first has no `more_references`."""
SCHEMA = pa.schema(
    {
        "dialogue": pa.string(),
        "speaker": pa.string(),
        "source_language": pa.string(),
        "target_language": pa.string(),
        "source": pa.large_string(),
        "reference": pa.large_string(),
        "index": pa.int64(),
        "more_references": pa.list_(pa.large_string()),
    },
    metadata={VERSION_KEY: VERSION},
)


def stored_bytes(dialogues: Iterable[Dialogue]) -> bytes:
    rows = [{"dialogue": dialogue.id, **asdict(turn)} for dialogue in dialogues for turn in dialogue.turns]
    return _file_content(pa.Table.from_pylist(rows, SCHEMA))


def read_stored(data: bytes, path: Path) -> list[Dialogue]:
    table = _table(data, path)
    turns = defaultdict(list)
    for row in table.select([name for name in SCHEMA.names if name in table.column_names]).to_pylist():
        dialogue, more_references = row.pop("dialogue"), tuple(row.pop("more_references", ()))
        turns[dialogue].append(Turn(**row, more_references=more_references))
    return [Dialogue(name, tuple(its_turns)) for name, its_turns in turns.items()]


def stored_with_translations(data: bytes, path: Path, translations: Sequence[str]) -> bytes:
    """The rows are grouped by dialogue, and `translations` are in the order of `index`."""
    table = _table(data, path)
    places = table["index"].to_pylist()
    by_index = dict(zip(sorted(places), translations, strict=True))
    column = pa.array([by_index[index] for index in places], pa.large_string())
    return _file_content(table.append_column(translation_field(table.column_names), column))


def _file_content(table: pa.Table) -> bytes:
    content = pa.BufferOutputStream()
    with pa.ipc.new_file(content, table.schema) as writer:
        writer.write_table(table)
    return content.getvalue().to_pybytes()


def _table(data: bytes, path: Path) -> pa.Table:
    try:
        table = pa.ipc.open_file(data).read_all()
        table.validate(full=True)
    except pa.ArrowInvalid as error:
        raise CpccError(f"{path} is damaged ({error}). Prepare it again from its text.") from None
    if (table.schema.metadata or {}).get(VERSION_KEY) not in READABLE_VERSIONS:
        raise CpccError(
            f"{path} is not in version {VERSION.decode()} or an earlier one of cpcc's dialogue format. "
            "Prepare it again from its text or, if another program wrote it, save it as Parquet."
        )
    return table
