"""Contrastive pairs: turns of a dialogue file that also give wrong translations (docs/analyses.md)."""

import re
from pathlib import Path
from typing import NamedTuple

from cpcc.data.readers import read_records, text_field
from cpcc.errors import CpccError


class Contrast(NamedTuple):
    turn: int
    """The `index` of the turn, whose reference is the right translation."""
    phenomenon: str
    wrong: tuple[str, ...]


def read_contrasts(path: Path) -> tuple[Contrast, ...]:
    """`path` is a file that `read_dialogues` accepts. Arrow has no field for them."""
    contrasts = []
    for index, (where, fields) in enumerate(() if path.suffix.lower() == ".arrow" else read_records(path)):
        if not (given := fields.get("contrast")):
            continue
        texts = given if isinstance(given, list) else [given]
        wrong = tuple(text_field({"contrast": text}, "contrast", where) for text in texts)
        phenomenon = text_field(fields, "phenomenon", where).strip().lower()
        if not re.fullmatch(r"[\w -]{1,50}", phenomenon):
            raise CpccError(f"{where}: give 'phenomenon' as a word or two, such as pronoun or formality.")
        right = text_field(fields, "reference", where, default="").split()
        if not right or any(text.split() in (right, []) for text in wrong):
            raise CpccError(f"{where}: give the right translation as 'reference', and others as 'contrast'.")
        contrasts.append(Contrast(index, phenomenon, wrong))
    return tuple(contrasts)
