"""From a file to its bytes, text or lines, however it was compressed and encoded."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import chardet

from cpcc.errors import CpccError

MAX_FILE_BYTES = 500_000_000
"""For a file that is read into memory."""
MAX_LINE_CHARACTERS = 1_000_000
"""For a file that is streamed."""
ENCODING_SAMPLE_BYTES = 1_000_000
ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC

_UTF8_INSIDE_A_WORD = re.compile(rb"[a-z](\xc3[\x9f-\xbf]|\xe2\x80\x99)[a-z]")
"""An accented letter or a curly apostrophe. No text in a legacy encoding has these bytes."""


class Compression(NamedTuple):
    opening: bytes
    """A pattern for a file's first bytes."""
    open: Callable[[IO[bytes]], Any]
    compress: Callable[[bytes], bytes]


def _open_zstd(file: IO[bytes]) -> Any:
    import pyarrow as pa  # It takes longer to import than most files take to read.

    return pa.CompressedInputStream(file, "zstd")


def _compress_zstd(data: bytes) -> bytes:
    import pyarrow as pa

    return pa.compress(data, "zstd", asbytes=True)


COMPRESSIONS = {
    ".gz": Compression(rb"\x1f\x8b", gzip.open, gzip.compress),
    ".xz": Compression(rb"\xfd7zXZ", lzma.open, lzma.compress),
    ".bz2": Compression(rb"BZh\d(1AY&SY|\x17rE8P)", bz2.open, bz2.compress),
    ".zst": Compression(rb"\x28\xb5\x2f\xfd", _open_zstd, _compress_zstd),
}


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if it is compressed."""
    with path.open("rb") as file:
        start = file.peek()
        opener = next((kind.open for kind in COMPRESSIONS.values() if re.match(kind.opening, start)), None)
        try:
            yield opener(file) if opener else file
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise CpccError(f"{path} cannot be read to its end ({error}). Copy it again.") from None


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise CpccError(
            f"{path} holds too many bytes: once unpacked, the limit is {MAX_FILE_BYTES:,}. Split the file."
        )


def read_bytes(path: Path) -> bytes:
    check_size(path.stat().st_size, path)
    with open_bytes(path) as file:
        data = file.read(MAX_FILE_BYTES + 1)
    check_size(len(data), path)
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: Path) -> str:
    """The text of a whole file, without its byte order mark and with its line endings untouched."""
    encoding = _encoding(data, path)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _undecodable(error, encoding, path) from None


def read_lines(path: Path) -> list[str]:
    return split_lines(read_text(path))


def split_lines(text: str) -> list[str]:
    """Every line, empty ones too."""
    end = _line_end(text)
    return [line.removesuffix("\r") for line in text.removesuffix(end).split(end)] if text else []


def stream_lines(path: Path) -> Iterator[str]:
    """As `read_lines`, for a file of any size."""
    with open_bytes(path) as file:
        sample = file.read(ENCODING_SAMPLE_BYTES)
    # Read as Windows-1252, UTF-8 that starts after the sample would be garbled without an error.
    encoding = "utf-8" if sample.isascii() and b"\0" not in sample else _encoding(sample, path)
    is_legacy, end = _is_legacy(encoding), _line_end(sample.decode(encoding, "ignore"))
    number = 0
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding, newline=end)
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS and line[-1] != end:
                    raise CpccError(f"{path}, line {number}: over {len(line):,} characters. Split the line.")
                if is_legacy and _UTF8_INSIDE_A_WORD.search(line.encode(encoding)):
                    raise CpccError(
                        f"{path}, line {number}: this is UTF-8, but the file starts in {encoding}. "
                        "Save all of it as UTF-8."
                    )
                yield line.rstrip("\r\n")
        except UnicodeDecodeError as error:
            raise _undecodable(error, encoding, path, lines_before=number) from None


def _encoding(data: bytes, path: Path) -> str:
    # By default only the start is examined, and the first umlaut may come later.
    found = chardet.detect(data, max_bytes=len(data) + 1, encoding_era=ENCODINGS, prefer_superset=True)
    if found["encoding"] is None:
        raise CpccError(f"{path} is not a text file. Unpack it, or save it as UTF-8 text.")
    # Any bytes pass for a legacy encoding, so one stray byte would garble all the rest of a UTF-8 file.
    return "utf-8" if _is_legacy(found["encoding"]) and _holds_utf8(data) else found["encoding"]


def _is_legacy(encoding: str) -> bool:
    return not encoding.lower().startswith("utf")


def _holds_utf8(data: bytes) -> bool:
    """Text in a legacy encoding forms a character of UTF-8 only now and then, by chance."""
    if data.isascii():
        return False
    text = data.decode("utf-8", "replace")
    faults = text.count("\ufffd")
    characters = len(text) - len(text.encode("ascii", "ignore")) - faults
    return characters >= faults or bool(_UTF8_INSIDE_A_WORD.search(data))


def _undecodable(error: UnicodeDecodeError, encoding: str, path: Path, lines_before: int = 0) -> CpccError:
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return CpccError(
        f"{path}, line {line}: not valid {encoding}, which other text in the file is. "
        f"Retype the character with the byte 0x{error.object[error.start]:02X}, and save the file as UTF-8."
    )


def _line_end(text: str) -> str:
    """Only one character ends a file's lines, so a stray carriage return or U+2028 shifts no alignment."""
    return "\r" if "\r" in text and "\n" not in text else "\n"
