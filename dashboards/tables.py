"""Results as Markdown tables, which also read well in a terminal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}


def escape(text: str) -> str:
    """The text on one line, with nothing that Markdown would read as markup."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Every cell is escaped, and is never read as a number."""
    cells = [[escape(cell) for cell in row] for row in rows]
    return tabulate(cells, [escape(cell) for cell in header], tablefmt="github", disable_numparse=True)


def score_table(scores: Mapping[str, Mapping[str, Any]]) -> str:
    """What `cpcc.evaluation.scores.score` returns, a row for each key, and then the signatures."""
    rows = [
        [direction, *(f"{found[metric]:.2f}" for metric in METRIC_NAMES), _count(found)]
        for direction, found in scores.items()
    ]
    return f"{table(['Direction', *METRIC_NAMES.values(), 'Utterances'], rows)}\n\n{_signatures(scores)}"


def _count(found: Mapping[str, Any]) -> str:
    unscored = f" ({found['unscored']} more without a reference)" if found["unscored"] else ""
    return f"{found['utterances']}{unscored}"


def _signatures(scores: Mapping[str, Mapping[str, Any]]) -> str:
    directions: dict[tuple[str, str], list[str]] = {}
    for direction, found in scores.items():
        for metric, signature in found["signatures"].items():
            directions.setdefault((metric, signature), []).append(escape(direction))
    return "\n".join(
        f"- {METRIC_NAMES[metric]} ({', '.join(names)}): `{signature}`"
        for (metric, signature), names in sorted(directions.items())
    )
