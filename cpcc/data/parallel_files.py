"""Streaming sentence pairs from a tab-separated file or two aligned files, in bounded memory."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import chardet
import pyarrow as pa

from cpcc.errors import CpccError

Pair = tuple[str, str]

MAX_LINE_CHARACTERS = 1_000_000
ENCODING_SAMPLE_BYTES = 1_000_000
HEADER_LINES = 5
"""A header may follow a title, within this many lines of the top."""
QUOTING_SAMPLE_LINES = 10_000

DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": partial(pa.input_stream, compression="zstd"),
}

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


@dataclass(frozen=True)
class AlignedFiles:
    paths: tuple[Path, Path]
    columns: tuple[str, str]

    def pairs(self) -> Iterator[Pair]:
        first, second = map(stream_lines, self.paths)
        try:
            yield from zip(first, second, strict=True)
        except ValueError:
            counts = [sum(1 for _ in stream_lines(path)) for path in self.paths]
            raise CpccError(
                f"{self.paths[0]} has {counts[0]:,} lines but {self.paths[1]} has {counts[1]:,}; "
                "each line must have its translation on the same line of the other file"
            ) from None


@dataclass(frozen=True)
class TabbedFile:
    path: Path
    columns: tuple[str, str]
    """The languages of the file's columns, unless a header says otherwise."""
    languages: tuple[str, str]
    """The order that pairs are given in."""

    @property
    def paths(self) -> tuple[Path]:
        return (self.path,)

    def pairs(self) -> Iterator[Pair]:
        rows: Iterator[list[str]] = (line.split("\t") for line in stream_lines(self.path))
        head = list(islice(rows, QUOTING_SAMPLE_LINES))
        rows = chain(head, rows)
        if _quoted_by_spreadsheet(head):
            rows = (list(map(_unquote, cells)) for cells in rows)
        skipped, names = self._header(head)
        first, second = map(names.index, self.languages)
        for number, cells in islice(enumerate(rows, 1), skipped, None):
            if len(cells) != len(names):
                cells = self._fitted(cells, len(names), number)
            yield cells[first], cells[second]

    def _header(self, head: list[list[str]]) -> tuple[int, list[str]]:
        """The number of lines before the first pair, and what each column holds."""
        aliases = {"source": self.columns[0], "target": self.columns[1]}
        for number, cells in enumerate(head[:HEADER_LINES], 1):
            names = [re.sub("[-_][a-z]{2,4}$", "", _unquote(cell).strip().lower()) for cell in cells]
            names = [aliases.get(name, name) for name in names]
            if all(names.count(language) == 1 for language in self.languages):
                return number, names
        return 0, list(self.columns)

    def _fitted(self, cells: list[str], width: int, number: int) -> list[str]:
        """Blank lines and empty trailing cells are harmless; any other misfit could misalign the pair."""
        if not "".join(cells[width:] or cells).strip():
            return cells + [""] * width
        raise CpccError(
            f"{self.path}, line {number}: expected {width} tab-separated columns and found {len(cells)}. "
            "Put each pair on one line with a tab between its sides; with further columns or a title, "
            f"add a header that names the columns {' and '.join(self.columns)}"
        )


def _quoted_by_spreadsheet(rows: list[list[str]]) -> bool:
    """Raw corpora hold sentences in quotes too, but they neither double inner quotes nor quote every cell."""
    cells = [cell for row in rows for cell in row if cell]
    quoting = [cell for cell in cells if '"' in cell]
    evident = len(quoting) == len(cells) or any('""' in cell[1:-1] for cell in quoting)
    return evident and all(map(_QUOTED.fullmatch, quoting))


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def stream_lines(path: Path) -> Iterator[str]:
    """As `text.read_lines`, for a file of any size, which may be compressed."""
    opener = DECOMPRESSORS.get(path.suffix.lower(), partial(open, mode="rb"))
    number = 0
    try:
        with opener(path) as file:
            encoding = _encoding(file.read(ENCODING_SAMPLE_BYTES), path)
        with io.TextIOWrapper(opener(path), encoding, newline="\n") as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS), ""), 1):
                if line[-1] != "\n":
                    _check_unended(line, path, number)
                yield line.rstrip("\r\n")
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start) + 1
        raise CpccError(f"{path}, line {number}: not valid {encoding}; save the file as UTF-8") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise CpccError(f"{path} cannot be read past line {number} ({error}); copy it again") from None


def _encoding(sample: bytes, path: Path) -> str:
    detected = chardet.detect(
        sample, max_bytes=len(sample) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )["encoding"]
    if detected is None:
        raise CpccError(f"{path} is not a text file; unpack it, or save it as UTF-8 text")
    # Read as Windows-1252, UTF-8 that starts after the sample would be garbled without an error.
    return "utf-8" if sample.isascii() and b"\0" not in sample else detected


def _check_unended(line: str, path: Path, number: int) -> None:
    if number == 1 and "\r" in line[:-1]:
        raise CpccError(f"{path}: lines end in a bare carriage return; save the file with line feeds")
    if len(line) == MAX_LINE_CHARACTERS:
        raise CpccError(f"{path}, line {number}: over {MAX_LINE_CHARACTERS:,} characters; split the line")
