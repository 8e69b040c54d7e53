"""The reference of settings, generated from their classes."""

import json

from pydantic import BaseModel
from tabulate import tabulate

from cpcc.config import SIZES, Config, Size, StageConfig

INTRODUCTION = """\
# Settings

A job takes its settings from these defaults, then its `--recipe`, its flags and each `--set KEY=VALUE`.
A recipe is a YAML file of the same keys. `cpcc settings` prints this page."""


def settings_page() -> str:
    sections = {name: value for name, value in Config() if isinstance(value, BaseModel)}
    parts = [INTRODUCTION, _table(Config(), "", set(sections))]
    for name, section in sections.items():
        parts += [f"## {name}", _table(section, f"{name}.", set())]
    sizes = [[f"`{name}`", *dict(size).values()] for name, size in SIZES.items()]
    return "\n\n".join([*parts, "## Sizes", tabulate(sizes, ["Size", *Size.model_fields], "github")])


def _table(section: BaseModel, prefix: str, skipped: set[str]) -> str:
    lines = ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, value in section:
        if name not in skipped:
            meaning = (
                type(section).model_fields[name].description or StageConfig.model_fields[name].description
            )
            default = next((size for size in SIZES if SIZES[size] == value), value)
            lines.append(f"| `{prefix}{name}` | `{json.dumps(default)}` | {meaning} |")
    return "\n".join(lines)
