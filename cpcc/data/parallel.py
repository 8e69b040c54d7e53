"""Finding parallel text by its file names, and checking it before any work starts."""

import glob
import hashlib
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import py3langid

from cpcc.data.cleaning import KNOWN_LANGUAGES, in_wrong_script
from cpcc.data.parallel_files import DECOMPRESSORS, AlignedFiles, Pair, TabbedFile
from cpcc.errors import CpccError

logger = logging.getLogger(__name__)

CHECKED_PAIRS = 10_000
"""Pairs read from each file in advance. A fault further down is found as the file streams."""
IDENTIFIED_CHARACTERS = 5000
"""Text from each side that its language is judged by."""

_LANGUAGE_PAIR = re.compile(r"(?<![a-z])(?=([a-z]{2,3})[-_]([a-z]{2,3})(?![a-z]))")
_GARBLED = re.compile("[ÃÂ][\xa0-\xbf]|ÃŸ|â€")


@dataclass(frozen=True)
class ParallelText:
    languages: tuple[str, str]
    sources: tuple[TabbedFile | AlignedFiles, ...]

    def pairs(self) -> Iterator[Pair]:
        """Every line of every file, uncleaned, with its sides in the order of `languages`."""
        for source in self.sources:
            yield from source.pairs()

    @cached_property
    def fingerprint(self) -> str:
        """Follows the files' bytes and each column's language, but not their paths, dates or order."""
        parts = [f"{source.columns} {[_digest(path) for path in source.paths]}" for source in self.sources]
        return hashlib.sha256(" ".join(sorted(parts)).encode()).hexdigest()


def find_parallel(paths: Sequence[str], languages: tuple[str, str] | None) -> ParallelText:
    """`paths` are files, folders or patterns. Without `languages`, their names must give them."""
    codes = KNOWN_LANGUAGES.union(languages or ())
    files = sorted({file for path in paths for file in _expand(path, codes)})
    if not files:
        raise CpccError("no parallel text is named; set data.parallel to files, folders or patterns")
    languages = languages or _languages_in_names(files)
    if languages[0] == languages[1]:
        raise CpccError(f"data.languages names '{languages[0]}' twice; give two different languages")

    sides = [file for file in files if _suffix(file) in languages]
    tabbed = [file for file in files if _suffix(file) not in codes]
    sources: list[TabbedFile | AlignedFiles] = [
        *(TabbedFile(file, _column_languages(file, languages), languages) for file in tabbed),
        *dict.fromkeys(_with_other_side(file, languages) for file in sides),
    ]
    if not sources:
        raise CpccError(f"{files[0]} is in neither {' nor '.join(languages)}; check data.languages")
    for source in sources:
        stats = (path.stat() for path in source.paths)
        _check(source, languages, tuple((stat.st_size, stat.st_mtime_ns) for stat in stats))
    return ParallelText(languages, tuple(sources))


def _expand(path: str, codes: Collection[str]) -> list[Path]:
    if "://" in path:
        raise CpccError("parallel text is read from local files, not from a URI; copy it to this machine")
    literal = Path(path).expanduser().absolute()
    matches = [literal] if literal.exists() else map(Path, glob.glob(str(literal), recursive=True))  # noqa: PTH207
    files = [file for match in matches for file in (_in_folder(match, codes) if match.is_dir() else [match])]
    if not files:
        raise CpccError(f"{path}: no parallel text there; expected NAME.tsv, or NAME.en beside NAME.de")
    return files


def _in_folder(folder: Path, codes: Collection[str]) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        if file.is_dir() or any(part.startswith(".") for part in file.relative_to(folder).parts):
            continue
        if _suffix(file) in {"tsv", *codes}:
            yield file
        else:
            logger.info("Skipping %s: its name ends in neither .tsv nor a language", file)


def _plain(file: Path) -> Path:
    """The path without the endings that say how it is stored."""
    for endings in (DECOMPRESSORS, [".txt"]):
        if file.suffix.lower() in endings:
            file = file.with_suffix("")
    return file


def _suffix(file: Path) -> str:
    return _plain(file).suffix[1:].lower()


def _named_pair(file: Path, codes: Collection[str]) -> tuple[str, str] | None:
    for name in (file.name, file.parent.name):
        for first, second in _LANGUAGE_PAIR.findall(name.lower()):
            if first != second and first in codes and second in codes:
                return first, second
    return None


def _languages_in_names(files: Sequence[Path]) -> tuple[str, str]:
    for file in files:
        if named := _named_pair(file, KNOWN_LANGUAGES):
            return named
    suffixes = {_suffix(side) for file in files for side in _same_stem(file)} & KNOWN_LANGUAGES
    if len(suffixes) != 2:
        raise CpccError(
            f"{files[0]}: the name does not give two languages; set data.languages, in the order "
            "of the columns, or use a name such as NAME.en-de.tsv"
        )
    first, second = sorted(suffixes, key=lambda language: (language != "en", language))
    return first, second


def _column_languages(file: Path, languages: tuple[str, str]) -> tuple[str, str]:
    named = _named_pair(file, KNOWN_LANGUAGES.union(languages)) or languages
    if set(named) != set(languages):
        raise CpccError(
            f"{file} is named as {'-'.join(named)}, but the corpus is {'-'.join(languages)}; "
            "leave it out, rename it or change data.languages"
        )
    return named


def _same_stem(file: Path) -> list[Path]:
    stem = _plain(file).stem
    return sorted(side for side in file.parent.glob(f"{glob.escape(stem)}.*") if _plain(side).stem == stem)


def _with_other_side(file: Path, languages: tuple[str, str]) -> AlignedFiles:
    sides = {_suffix(side): side for side in (*_same_stem(file), file)}
    for language in languages:
        if language not in sides:
            raise CpccError(
                f"{file} has no {_plain(file).stem}.{language} beside it; add it or leave this out. "
                "At a URI, name the folder that holds both"
            )
    return AlignedFiles((sides[languages[0]], sides[languages[1]]), languages)


@cache
def _check(source: TabbedFile | AlignedFiles, languages: tuple[str, str], version: object) -> None:
    """A job asks several times, but each `version` of the files is read once."""
    name = " and ".join(map(str, source.paths))
    head = [pair for pair in islice(source.pairs(), CHECKED_PAIRS) if all(map(str.strip, pair))]
    if not head:
        raise CpccError(f"{name}: no sentence pair found; leave it out")
    sides = list(zip(*head, strict=True))
    found = tuple(py3langid.classify(" ".join(side)[:IDENTIFIED_CHARACTERS])[0] for side in sides)
    if found == languages[::-1]:
        raise CpccError(
            f"{name}: the sides are swapped, as the {languages[0]} side holds {found[0]} and the "
            f"{languages[1]} side {found[1]}; correct the names or the order of data.languages"
        )
    for side, language in zip(sides, languages, strict=True):
        wrong = [text for text in side if in_wrong_script(text, language)]
        if len(wrong) > len(side) / 2:
            raise CpccError(
                f"{name}: most of the {language} side is not in that language's script, such as "
                f"{wrong[0][:40]!r}; check data.languages, the order of the columns and the encoding"
            )
        garbled = [text for text in side if _GARBLED.search(text)]
        if len(garbled) > sum(not text.isascii() for text in side) / 2:
            raise CpccError(
                f"{name}: accents are garbled, as in {garbled[0][:60]!r}. The file is UTF-8 with stray "
                "bytes, which `iconv -c -f utf-8 -t utf-8` removes, or was converted twice"
            )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
