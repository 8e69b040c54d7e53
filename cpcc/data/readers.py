"""Dialogue files. Each format is turned into records with our own field names, which are checked once."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import langcodes

from cpcc.data.dialogues import Dialogue, Turn
from cpcc.data.language_check import check_languages
from cpcc.data.tabular import NoHeaderError, column_name, parse_table
from cpcc.data.text import check_size, read_lines, read_text
from cpcc.errors import CpccError

MAX_MESSAGE_CHARACTERS = 100_000
MAX_DIALOGUE_TURNS = 100_000

OUR_COLUMNS = ("dialogue", "source_language", "target_language", "source")
WMT_COLUMNS = ("doc_id", "source_language", "target_language", "source")
BMELD_COLUMNS = ("dialogue_id", "speaker", "utterance", "target")
LAYOUTS = (OUR_COLUMNS, WMT_COLUMNS, BMELD_COLUMNS)
BMELD_CHINESE_SPEAKERS = {"ross", "joey", "rachel"}
MSCTD_PARTNERS = ("german", "image_index")
BCONTRAST_LANGUAGES = {"agent": ("en", "de"), "customer": ("de", "en")}

Fields: TypeAlias = dict[str, Any]
Records: TypeAlias = Iterator[tuple[str, Fields]]
"""Each turn's fields, after the words that tell a user where to find it."""


class NotDialoguesError(CpccError):
    """The file is plainly in none of the dialogue formats, as opposed to being a faulty one."""


def read_dialogues(path: Path) -> list[Dialogue]:
    """The dialogues of a file in any format of docs/dialogues.md, in the order of their first turns."""
    if path.suffix.lower() == ".arrow":
        # Arrow takes longer to import than most text files take to read.
        from cpcc.data.dialogue_store import read_stored

        check_size(path)
        return read_stored(path)
    turns: dict[str, list[Turn]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for index, (where, fields) in enumerate(read_records(path)):
        name = text_field(fields, "dialogue", where).strip()
        if not name:
            raise CpccError(f"{where}: the dialogue has no name. Give one on every turn.")
        turns[name].append(_turn(fields, index, where, spellings))
        if len(turns[name]) > MAX_DIALOGUE_TURNS:
            raise CpccError(f"{where}: '{name}' passes the limit of {MAX_DIALOGUE_TURNS:,} turns. Split it.")
    every_turn = list(chain.from_iterable(turns.values()))
    if not any(turn.source for turn in every_turn):
        raise CpccError(f"{path} holds no messages. Give a row for each, with its text as the source.")
    check_languages(every_turn, path)
    return [Dialogue(name, tuple(its_turns)) for name, its_turns in turns.items()]


def read_records(path: Path) -> Records:
    """Every field of a text file's turns, unchecked, in the order of their `index`."""
    if is_msctd(path):
        return _msctd_records(path)
    text = read_text(path)
    return _json_records(text, path) if is_json(text, path) else _table_records(text, path)


def is_msctd(path: Path) -> bool:
    return bool(re.fullmatch(r"english_\w+\.txt", path.name))


def is_json(text: str, path: Path) -> bool:
    return bool(path.suffix.lower() in (".json", ".jsonl") or re.match(r'\s*(\[\s*)?\{\s*"', text))


def languages_of(dialogues: Iterable[Dialogue]) -> tuple[str, str]:
    """The one pair of languages that the dialogues use: English first, or else in alphabetical order."""
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    languages = {turn.source_language for turn in turns} | {turn.target_language for turn in turns}
    if len(languages) != 2:
        found = ", ".join(sorted({turn.direction for turn in turns})) or "none"
        raise CpccError(
            f"the dialogues must use one pair of languages, but have {found}. Split them by pair."
        )
    first, second = sorted(languages, key=lambda language: (language != "en", language))
    return first, second


def _turn(fields: Fields, index: int, where: str, spellings: dict[str, str]) -> Turn:
    """`spellings` gathers how the file first wrote each speaker, so that `Agent` and `agent` are one role."""
    source_language = _language(fields, "source_language", where)
    target_language = _language(fields, "target_language", where)
    if source_language == target_language:
        raise CpccError(f"{where}: both languages are '{source_language}'. Name the one to translate into.")
    speaker = text_field(fields, "speaker", where, default="").strip() or source_language
    speaker = spellings.setdefault(unicodedata.normalize("NFKC", speaker).casefold(), speaker)
    reference = text_field(fields, "reference", where, default="")
    source = text_field(fields, "source", where)
    return Turn(
        speaker, source_language, target_language, source, reference if reference.strip() else None, index
    )


def text_field(fields: Fields, key: str, where: str, default: str | None = None) -> str:
    value = default if fields.get(key) is None else fields[key]
    if not isinstance(value, str):
        raise CpccError(f"{where}: '{key}' is {'missing' if value is None else 'not text'}. Give it as text.")
    if len(value) > MAX_MESSAGE_CHARACTERS:
        raise CpccError(
            f"{where}: '{key}' has {len(value):,} characters, and the limit is {MAX_MESSAGE_CHARACTERS:,}. "
            "Split the message."
        )
    if re.search("[\ud800-\udfff]", value):
        raise CpccError(f"{where}: '{key}' holds half of a surrogate pair, such as a cut emoji. Remove it.")
    return value


def _language(fields: Fields, key: str, where: str) -> str:
    tag = text_field(fields, key, where).strip()
    if language := bare_language(tag):
        return language
    raise CpccError(f"{where}: {key} is {tag[:40]!r}. Write a language code, such as en, de or zh.")


@cache
def bare_language(tag: str) -> str | None:
    return langcodes.Language.get(tag).language if langcodes.tag_is_valid(tag) else None


def _table_records(text: str, path: Path) -> Records:
    try:
        for line, cells in parse_table(text, path, LAYOUTS):
            yield (
                f"{path}, line {line}",
                _from_wmt(cells) if "source_language" in cells else _from_bmeld(cells),
            )
    except NoHeaderError:
        raise NotDialoguesError(
            f"{path} is not a dialogue file: give JSONL or CSV with the fields {', '.join(OUR_COLUMNS)}."
        ) from None


def _from_wmt(fields: Fields) -> Fields:
    """WMT's chat files differ from ours in two names only."""
    return {"dialogue": fields.get("doc_id"), "speaker": fields.get("sender"), **fields}


def _from_bmeld(cells: Fields) -> Fields:
    """`Utterance` is English and `Target` Chinese whoever speaks, so half the cast is turned round (5.1)."""
    sides = [("en", cells.get("utterance")), ("zh", cells.get("target"))]
    if cells["speaker"].strip().lower() in BMELD_CHINESE_SPEAKERS:
        sides.reverse()
    (source_language, source), (target_language, reference) = sides
    return {
        "dialogue": cells.get("dialogue_id"),
        "speaker": cells["speaker"],
        "source_language": source_language,
        "target_language": target_language,
        "source": source,
        "reference": reference,
    }


def _msctd_records(path: Path) -> Records:
    """MSCTD names no speakers, so an English and a German one take turns."""
    german, index = (path.with_name(path.name.replace("english", name, 1)) for name in MSCTD_PARTNERS)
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
            yield f"{path}, line {line + 1}", {"dialogue": str(name), **languages, **fields}


def _json_records(text: str, path: Path) -> Records:
    for line, value in _json_values(text, path):
        if isinstance(value, list):
            for number, turn in enumerate(value, 1):
                where = f"{path}, item {number}"
                yield where, _from_wmt(_json_fields(turn, where))
        elif isinstance(value, dict) and value and all(isinstance(turns, list) for turns in value.values()):
            yield from _bcontrast_records(value, path)
        else:
            where = f"{path}, line {line}"
            yield where, _from_wmt(_json_fields(value, where))


def _bcontrast_records(dialogues: dict[str, list[Any]], path: Path) -> Records:
    for name, turns in dialogues.items():
        for number, turn in enumerate(turns, 1):
            where = f"{path}, dialogue '{name}', turn {number}"
            fields = _json_fields(turn, where)
            speaker = text_field(fields, "speaker", where).strip().lower()
            if speaker not in BCONTRAST_LANGUAGES:
                raise CpccError(
                    f"{where}: BConTrasT's speakers are agent and customer, not '{speaker}'. "
                    "For other speakers, use the JSONL format."
                )
            source_language, target_language = BCONTRAST_LANGUAGES[speaker]
            implied = {"source_language": source_language, "target_language": target_language}
            fields.setdefault("reference", fields.get("target"))
            yield where, {**implied, **fields, "dialogue": name, "speaker": speaker}


def _json_fields(value: Any, where: str) -> Fields:
    if not isinstance(value, dict):
        raise CpccError(f"{where}: a turn must be a JSON object with the fields {', '.join(OUR_COLUMNS)}.")
    return {column_name(key): field for key, field in value.items()}


def _json_values(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """The values that follow one another in the text, one for JSON and many for JSONL, with their lines."""
    # Numbers stay as they were typed, since a message may be just `1.50`.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_without_repeats)
    next_value = re.compile(r"\S").search
    line, start, end = 1, 0, 0
    while found := next_value(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise CpccError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
        except (ValueError, RecursionError) as error:
            raise CpccError(f"{path}, from line {line}: {error}.") from None
        yield line, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> Fields:
    """JSON parsers keep the last of two equal keys, which would lose a whole dialogue."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key '{key}' occurs twice. Rename one")
    return fields
