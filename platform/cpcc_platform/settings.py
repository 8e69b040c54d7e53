"""From a recipe and flags to checked settings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from cpcc.config import Config
from cpcc.data.text import read_text
from cpcc.errors import CpccError

RECIPES = Path(__file__).with_name("recipes")

S = TypeVar("S", bound=BaseModel)


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested mappings as dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        is_nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{name}.") if is_nested else {f"{prefix}{name}": value}
    return flat


def read_recipe(name: str, folder: Path = RECIPES) -> dict[str, Any]:
    """The dotted keys of a recipe that ships in `folder`, or of a YAML file."""
    shipped = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    path = shipped.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise CpccError(f"--recipe {name}: give a YAML file, or one of {', '.join(shipped)}")
    values = _parse(read_text(path), str(path)) or {}
    if not isinstance(values, dict):
        raise CpccError(f"{path} must hold `key: value` lines")
    return flatten(values)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise CpccError(f"'{assignment}' must have the form KEY=VALUE, as in finetune.steps=500")
        values[key.strip()] = _parse(value, assignment)
    return values


def build(kind: type[S], values: Mapping[str, Any]) -> S:
    """Settings from dotted keys, of which later ones win."""
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *path, last = key.split(".")
        branch = tree
        for name in path:
            if not isinstance(branch.get(name), dict):
                branch[name] = {}
            branch = branch[name]
        branch[last] = value
    try:
        return kind.model_validate(tree)
    except ValidationError as error:
        raise CpccError("; ".join(_explain(error, kind))) from None


def override(config: Config, values: Mapping[str, Any]) -> Config:
    kept = flatten(config.model_dump(mode="json"))
    return build(Config, kept | flatten(values))


def _explain(error: ValidationError, kind: type[BaseModel]) -> Iterator[str]:
    for problem in error.errors():
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            known = flatten(kind.model_construct().model_dump(warnings=False))
            by_name = [other for other in known if other.endswith(f".{problem['loc'][-1]}")]
            similar = by_name or get_close_matches(key, known, n=1)
            yield f"{key} is not a setting" + (f" (did you mean {' or '.join(similar)}?)" if similar else "")
        else:
            yield f"{key}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": ")


class _Loader(yaml.SafeLoader):
    """Only `true` and `false` are booleans, so that the language `no` stays Norwegian."""


_BOOLEAN = "tag:yaml.org,2002:bool"
_Loader.yaml_implicit_resolvers = {
    first: [
        (tag, re.compile("(?i)(true|false)$") if tag == _BOOLEAN else pattern) for tag, pattern in resolvers
    ]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def _parse(text: str, origin: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise CpccError(f"{origin} is not valid YAML: {' '.join(str(error).split())}") from None
