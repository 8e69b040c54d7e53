"""The table of file formats behind every command. A file's content says which one it is in.

A format's module is imported only for a file in that format. It has the functions for what the format holds:

- `records(data, path, columns)` gives each turn of a dialogue file, as a `fields.Record`;
- `with_translations(data, path, columns, translations)` gives that file again, with a field added;
- `units(path, sides)` streams parallel text, as a `sides.Unit` for each sentence.
"""

import re
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from cpcc.data.text import without_compression

HEAD_BYTES = 100_000
"""How much of a file's start is looked at."""


class Format(NamedTuple):
    name: str
    opening: bytes
    """A pattern for the start of every such file."""
    module_name: str = ""
    suffixes: tuple[str, ...] = ()
    holds_dialogues: bool = False
    holds_parallel_text: bool = False
    remedy: str = ""
    """For a format that is known only so that a message can name it."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module_name}")


def _xml(root: bytes) -> bytes:
    """The root element, after any declarations and comments."""
    return rb"\s*(<[?!].*?>\s*)?<(\w+:)?(" + root + rb")[\s>]"


ARROW = Format("cpcc's Arrow", rb"ARROW1", suffixes=(".arrow",), holds_dialogues=True)
JSON = Format("JSON", rb'[\s\[]*\{\s*"[^"\n]*"\s*:', "json_text", (".json", ".jsonl", ".ndjson"), True, True)
TEXT = Format("CSV or TSV", rb"", "delimited", (".csv", ".tsv"), True, True)
FORMATS = (
    ARROW,
    Format("Parquet", rb"PAR1\x15", "parquet", (".parquet",), True, True),
    Format("Excel's .xlsx", rb"PK\x03\x04.*(xl/|\[Content_Types])", "excel", (".xlsx",), True, True),
    JSON,
    Format("TMX", _xml(b"tmx"), "markup", (".tmx",), holds_parallel_text=True),
    Format("XLIFF", _xml(b"xliff"), "markup", (".xlf", ".xliff", ".sdlxliff"), holds_parallel_text=True),
    Format("WMT's XML", _xml(b"dataset"), "markup", (".xml",), holds_parallel_text=True),
    Format(
        "WMT's older SGML",
        _xml(b"srcset|refset|tstset|mteval"),
        remedy="Put the text of each <seg> on a line, in files such as NAME.en and NAME.de.",
    ),
    Format("a web page", rb"(?i)\s*<(!doctype )?html[\s>]", remedy="Download the raw file."),
    Format("XML of an unknown kind", rb"\s*<\?xml ", remedy="Export it in another format."),
    Format("a Git LFS pointer", rb"version https://git-lfs", remedy="Fetch the file with `git lfs pull`."),
    Format("Excel's old .xls, or a locked workbook", rb"\xd0\xcf\x11\xe0", remedy="Save it as plain .xlsx."),
    Format("an OpenDocument file", rb"PK\x03\x04.{0,99}opendocument", remedy="Save it as .xlsx."),
    Format("a zip archive", rb"PK\x03\x04", remedy="Unpack it."),
    Format("a tar archive", rb".{1,200}ustar( {2}|00)", remedy="Unpack it."),
    Format("an Arrow stream", rb"\xff{4}", remedy="Save the data set with `to_parquet`."),
    Format("a PDF", rb"%PDF-", remedy="Export its text."),
)


def identify(data: bytes, path: Path) -> Format:
    """From the start of a file's unpacked content. Its reader then checks for what the format must hold.

    `TEXT` has no mark of its own. A file that is only named as JSON or Arrow is taken for a damaged one.
    """
    # This leaves the ASCII of UTF-16 too.
    head = re.sub(rb"\A(\xef\xbb\xbf|\xff\xfe|\xfe\xff)", b"", data[:HEAD_BYTES].replace(b"\0", b""))
    suffix = without_compression(path).suffix.lower()
    if suffix == ".tsv" and b"\t" in head.partition(b"\n")[0]:
        return TEXT  # Its first sentence may hold any markup.
    by_content = (format for format in FORMATS if re.match(format.opening, head, re.DOTALL))
    by_name = (format for format in (ARROW, JSON) if suffix in format.suffixes)
    return next(by_content, None) or next(by_name, TEXT)


def wrong_format(path: Path, found: Format, for_dialogues: bool) -> str:
    """What the file looks like, and what would work."""
    usable = [f for f in (TEXT, *FORMATS) if (f.holds_dialogues if for_dialogues else f.holds_parallel_text)]
    remedy = "It holds parallel text, for --parallel." if found.holds_parallel_text else found.remedy
    return (
        f"{path} looks like {found.name}. {remedy or 'It holds dialogues, for --train.'} "
        f"{'Dialogues' if for_dialogues else 'Parallel text'} may be {', '.join(f.name for f in usable)}."
    )
