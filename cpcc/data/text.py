"""Text files, in whichever encoding they were saved."""

from pathlib import Path

import chardet

from cpcc.errors import CpccError

MAX_FILE_BYTES = 500_000_000
ENCODINGS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC


def check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise CpccError(f"{path} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}. Split the file.")


def read_text(path: Path) -> str:
    """The whole file, without its byte order mark and with its line endings untouched."""
    check_size(path)
    data = path.read_bytes()
    # By default only the start is examined, and the first umlaut may come later.
    found = chardet.detect(data, max_bytes=len(data) + 1, encoding_era=ENCODINGS, prefer_superset=True)
    encoding = found["encoding"]
    if encoding is None:
        raise CpccError(f"{path} is not a text file. Unpack it, or save it as UTF-8 text or CSV.")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CpccError(f"{path}, line {line}: not valid {encoding}. Save the file as UTF-8.") from None


def read_lines(path: Path) -> list[str]:
    """Every line, empty ones too. Only a line feed ends a line, so U+2028 cannot shift an alignment."""
    text = read_text(path)
    if "\n" not in text and "\r" in text[:-1]:
        raise CpccError(f"{path}: lines end in a bare carriage return. Save the file with line feeds.")
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
