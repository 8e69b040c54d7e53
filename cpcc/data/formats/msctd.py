"""MSCTD's English-German dialogues, which lie in three files."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cpcc.data.fields import NotDialoguesError, Record
from cpcc.data.text import read_lines
from cpcc.errors import CpccError


def partners(path: Path) -> list[Path]:
    """The other two files, if this one is named as MSCTD's English is."""
    if not re.fullmatch(r"english_\w+\.txt", path.name):
        return []
    return [path.with_name(path.name.replace("english", name, 1)) for name in ("german", "image_index")]


def records(path: Path) -> Iterator[Record]:
    """MSCTD names no speakers, so an English and a German one take turns."""
    german, index = partners(path)
    if not (german.is_file() and index.is_file()):
        raise NotDialoguesError(
            f"{path}: MSCTD needs {german.name} and {index.name} in the same local folder."
        )
    texts = {"en": read_lines(path), "de": read_lines(german)}
    dialogues = [re.findall(r"\d+", line) for line in read_lines(index)]
    lines = [str(line) for line in range(len(texts["en"]))]
    if list(chain.from_iterable(dialogues)) != lines or len(texts["de"]) != len(lines):
        raise CpccError(
            f"{path} has {len(lines):,} lines. {german.name} must have as many, "
            f"and {index.name} must list each once, in order from 0."
        )
    for name, its_lines in enumerate(dialogues, 1):
        for place, line in enumerate(map(int, its_lines)):
            source, target = ("de", "en") if place % 2 else ("en", "de")
            fields = {"source": texts[source][line], "reference": texts[target][line]}
            languages = {"source_language": source, "target_language": target}
            yield Record(f"{path}, line {line + 1}", {"dialogue": str(name), **languages, **fields})
