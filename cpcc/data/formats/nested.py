"""Finding the turns among the nested objects of JSON and Parquet."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from cpcc.data.fields import (
    OUR_COLUMNS,
    Columns,
    Fields,
    Record,
    column_name,
    columns_of_fields,
    is_bmeld,
    is_bsd,
    is_translation_field,
    translation_field,
)
from cpcc.errors import CpccError

TURN_LISTS = frozenset({"chat", "conversation", "dialog", "dialogue", "messages", "turns", "utterances"})
"""Keys under which a conversation keeps its turns."""
WRAPPERS = frozenset({"chats", "conversations", "data", "dialogues", "items", "records", "results", "rows"})
"""Keys under which a file keeps everything."""
SHARED_FIELDS = ("dialogue", "source_language", "target_language", "original_language")
"""What a conversation may say once for all its turns."""

Placed = tuple[str, Any]
"""A value, after the words that tell a user where to find it."""
Found = tuple[dict[str, Any], Record]
"""A turn's own object, and what is read from it."""


class NestedTurns:
    """The turns in a file's values. `plain` turns the format's numbers into text, and its NaN into None."""

    def __init__(self, values: Sequence[Placed], columns: Columns, plain: Callable[[Any], Any]) -> None:
        self._values = values
        self._columns = columns
        self._plain = plain
        self._new_names = (f"unnamed-{number}" for number in count(1))

    def records(self) -> Iterator[Record]:
        return (record for _, record in self._among(self._values, {}))

    def add_translations(self, translations: Sequence[str]) -> str:
        """Changes the turns in place, and returns the name of their new field."""
        found = list(self._among(self._values, {}))
        field = translation_field({name for _, record in found for name in record.fields})
        for (turn, _), translation in zip(found, translations, strict=True):
            turn[field] = translation
        return field

    def _among(self, values: Sequence[Placed], implied: Fields) -> Iterator[Found]:
        is_alone = len(values) == 1
        key_counts = Counter(key for _, value in values if isinstance(value, dict) for key in value)
        for where, value in values:
            if isinstance(value, list):
                name = {} if is_alone else {"dialogue": next(self._new_names)}
                yield from self._among(_numbered(value, where, "item"), implied | name)
                continue
            if not isinstance(value, dict):
                raise CpccError(
                    f"{where}: a turn must be a JSON object with the fields {', '.join(OUR_COLUMNS)}."
                )
            fields = self._fields(value)
            lists = [key for key, item in value.items() if self._holds_turns(key, item)]
            if _is_keyed(value, lists) and all(key_counts[key] == 1 for key in value):
                for key, turns in value.items():
                    placed = _numbered(turns, f"{where}, dialogue '{key}'", "turn")
                    keyed = {"key": key, "has_siblings": len(value) > 1}
                    is_log = is_alone and len(value) == 1 and self._is_log(turns)
                    yield from self._among(placed, implied if is_log else implied | keyed)
            elif not lists or self._is_turn_with_extras(fields):
                yield value, Record(where, fields, implied)
            elif len(lists) > 1:
                raise CpccError(f"{where}: {' and '.join(lists)[:200]} each hold turns. Keep one of them.")
            else:
                [key] = lists
                shared = self._shared(fields, column_name(key), is_alone)
                yield from self._among(_numbered(value[key], f"{where}, '{key}'", "item"), implied | shared)

    def _fields(self, value: dict[str, Any]) -> Fields:
        return {
            column_name(key): list(map(self._plain, item)) if isinstance(item, list) else self._plain(item)
            for key, item in value.items()
        }

    def _holds_turns(self, key: str, value: Any) -> bool:
        """Whether this is a list of turns, or of objects that have one."""
        if not isinstance(value, list) or (value and not isinstance(value[0], dict | list)):
            return False
        if column_name(key) in TURN_LISTS | WRAPPERS:
            return True
        if not value or isinstance(value[0], list):
            return False
        first = self._fields(value[0])
        is_turn = "source" in columns_of_fields(first, self._columns) or is_bsd(first) or is_bmeld(first)
        return is_turn or any(self._holds_turns(*item) for item in first.items())

    def _is_turn_with_extras(self, fields: Fields) -> bool:
        """A turn may carry a list, such as its history, and a conversation a `source`, such as `web`."""
        given = columns_of_fields(fields, self._columns)
        has_turn_list = any(isinstance(fields.get(name), list) for name in TURN_LISTS)
        needed = ("speaker", "reference") if has_turn_list else ("source_language",)
        return "source" in given and any(field in given for field in needed)

    def _shared(self, fields: Fields, list_name: str, is_alone: bool) -> Fields:
        """What an object says of all the turns in its list."""
        turns = fields.pop(list_name)
        wraps_file = is_alone and list_name not in TURN_LISTS
        given = ({} if wraps_file else {"dialogue": "id"}) | columns_of_fields(fields, self._columns)
        shared = {field: fields.get(given.get(field, field)) for field in SHARED_FIELDS}
        may_be_log = (is_alone or list_name in WRAPPERS) and self._may_hide_names(turns)
        if shared["dialogue"] is None and not wraps_file and not may_be_log:
            shared["dialogue"] = next(self._new_names)
        return {field: value for field, value in shared.items() if value is not None}

    def _is_log(self, turns: list[Any]) -> bool:
        """Whether the only key of a file, such as `export`, may be no dialogue's name, unlike BConTrasT's."""
        given = columns_of_fields(_field_names(turns), self._columns)
        return "source_language" in given and "dialogue" not in given and self._may_hide_names(turns)

    def _may_hide_names(self, turns: list[Any]) -> bool:
        """A file's only list may hold everyone's chats, told apart by a field that we do not know."""
        names = _field_names(turns)
        known = columns_of_fields(names, self._columns).values()
        return any(name not in known and not is_translation_field(name) for name in names)


def _field_names(turns: list[Any]) -> set[str]:
    return {column_name(key) for turn in turns if isinstance(turn, dict) for key in turn}


def _is_keyed(value: dict[str, Any], lists: Sequence[str]) -> bool:
    """As in BConTrasT, where each key is the name of a dialogue."""
    is_wrapper = len(lists) == 1 and column_name(lists[0]) in TURN_LISTS | WRAPPERS
    return bool(value) and not is_wrapper and all(isinstance(item, list) for item in value.values())


def _numbered(values: list[Any], where: str, noun: str) -> list[Placed]:
    return [(f"{where}, {noun} {number}", value) for number, value in enumerate(values, 1)]
