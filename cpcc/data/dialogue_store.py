"""Dialogues as an Arrow IPC file, with a row for each turn."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from cpcc.data.dialogues import Dialogue, Turn
from cpcc.errors import CpccError

VERSION_KEY, VERSION = b"cpcc.dialogues.version", b"1"
SCHEMA = pa.schema(
    {
        "dialogue": pa.string(),
        "speaker": pa.string(),
        "source_language": pa.string(),
        "target_language": pa.string(),
        "source": pa.large_string(),
        "reference": pa.large_string(),
        "index": pa.int64(),
    },
    metadata={VERSION_KEY: VERSION},
)


def stored_bytes(dialogues: Iterable[Dialogue]) -> bytes:
    """The file's content. Name it `*.arrow`, by which `read_dialogues` knows it."""
    rows = [{"dialogue": dialogue.id, **asdict(turn)} for dialogue in dialogues for turn in dialogue.turns]
    content = pa.BufferOutputStream()
    with pa.ipc.new_file(content, SCHEMA) as writer:
        writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
    return content.getvalue().to_pybytes()


def read_stored(path: Path) -> list[Dialogue]:
    try:
        table = pa.ipc.open_file(path.read_bytes()).read_all()
        table.validate(full=True)
    except pa.ArrowInvalid as error:
        raise CpccError(f"{path} is damaged ({error}). Prepare it again from its text.") from None
    if (table.schema.metadata or {}).get(VERSION_KEY) != VERSION:
        raise CpccError(
            f"{path} is not in version {VERSION.decode()} of the dialogue format. "
            "Prepare it again from its text."
        )
    turns = defaultdict(list)
    for row in table.to_pylist():
        dialogue = row.pop("dialogue")
        turns[dialogue].append(Turn(**row))
    return [Dialogue(name, tuple(its_turns)) for name, its_turns in turns.items()]
