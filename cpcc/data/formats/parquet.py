"""Parquet, with a row for each turn, conversation or sentence pair."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cpcc.data.fields import Columns, Record
from cpcc.data.formats.nested import NestedTurns, Placed
from cpcc.data.formats.sides import Sides, Unit, record_unit
from cpcc.data.text import check_size, open_bytes, read_bytes
from cpcc.errors import CpccError

BATCH_ROWS = 5000
BUFFER_BYTES = 2**20


def records(data: bytes, path: Path, columns: Columns) -> Iterator[Record]:
    return NestedTurns(_rows(_table(data, path), path), columns, _plain).records()


def with_translations(data: bytes, path: Path, columns: Columns, translations: Sequence[str]) -> bytes:
    table = _table(data, path)
    placed = _rows(table, path)
    name = NestedTurns(placed, columns, _plain).add_translations(translations)
    rows = [row for _, row in placed]
    fields = _with_new_field(list(table.schema), rows, name)
    content = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(fields, table.schema.metadata)), content)
    return content.getvalue().to_pybytes()


def units(path: Path, sides: Sides) -> Iterator[Unit]:
    with open_bytes(path) as file, _explained(path):
        # Parquet is read from its end, which a Zstandard stream cannot go back from.
        source = file if file.seekable() else pa.BufferReader(read_bytes(path))
        # Unless told otherwise, Arrow holds a whole row group, which may be the whole file.
        parquet = pq.ParquetFile(source, pre_buffer=False, buffer_size=BUFFER_BYTES)
        rows = (
            row for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False) for row in batch.to_pylist()
        )
        for number, row in enumerate(rows, 1):
            yield record_unit(row, _plain, sides, path, number)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise CpccError(f"{path} is a damaged Parquet file ({error}). Copy it again.") from None


def _table(data: bytes, path: Path) -> pa.Table:
    batches, size = [], 0
    with _explained(path):
        parquet = pq.ParquetFile(pa.BufferReader(data))
        for batch in parquet.iter_batches(BATCH_ROWS):
            check_size(size := size + batch.nbytes, path)
            batch.validate(full=True)
            batches.append(batch)
        return pa.Table.from_batches(batches, parquet.schema_arrow)


def _rows(table: pa.Table, path: Path) -> list[Placed]:
    return [(f"{path}, row {number}", row) for number, row in enumerate(table.to_pylist(), 1)]


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        # With a value missing, pandas turns a column of whole numbers into floats.
        return None if math.isnan(value) else str(value).removesuffix(".0")
    return str(value) if type(value) is int else value


def _with_new_field(fields: list[pa.Field], objects: list[dict[str, Any]], name: str) -> list[pa.Field]:
    """The type of some objects, after the turns in or among them have gained a field."""
    if any(name in each for each in objects) and name not in [field.name for field in fields]:
        return [*fields, pa.field(name, pa.string())]
    changed = []
    for field in fields:
        is_list = pa.types.is_list(field.type) or pa.types.is_large_list(field.type)
        if is_list and pa.types.is_struct(field.type.value_type):
            inner = [item for each in objects for item in each[field.name] or () if item]
            field = field.with_type(
                pa.list_(pa.struct(_with_new_field(list(field.type.value_type), inner, name)))
            )
        changed.append(field)
    return changed
