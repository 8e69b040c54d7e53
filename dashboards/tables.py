"""Results as Markdown tables, which also read well in a terminal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from dashboards.paper import Figures, figures

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}
CHECK_NAMES = {"spans": "Spans kept", "terms": "Terms consistent", "glossary": "Glossary obeyed"}
ORDINALS = {"1": "1st before", "2": "2nd before", "3": "3rd before"}
LEGEND = (
    "The range in parentheses is the 95% interval; ± is the standard deviation, given several seeds.\n"
    "† and †† mark a system of ours that beats the best of the others, with p < 0.05 and p < 0.01."
)

ByDirection = Mapping[str, Mapping[str, Any]]


def escape(text: str) -> str:
    """The text on one line, with nothing that Markdown would read as markup."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Every cell is escaped, and is never read as a number."""
    cells = [[escape(cell) for cell in row] for row in rows]
    return tabulate(cells, [escape(cell) for cell in header], tablefmt="github", disable_numparse=True)


def score_table(scores: ByDirection) -> str:
    """What `cpcc.evaluation.summary.summarise` returns, and then the signatures."""
    rows = [
        [direction, *(f"{found[metric]:.2f}" for metric in METRIC_NAMES), _count(found)]
        for direction, found in scores.items()
    ]
    header = ["Direction", *METRIC_NAMES.values(), "Utterances"]
    return "\n\n".join([table(header, rows), *check_tables(scores), signatures(scores, METRIC_NAMES)])


def check_tables(scores: ByDirection) -> list[str]:
    """Spans and terms, and the scores on unseen utterances if there are any."""
    checks = [
        [
            direction,
            name,
            *(_optional(found[key][who], ".1%") for who in ("share", "reference")),
            str(found[key]["count"]),
        ]
        for key, name in CHECK_NAMES.items()
        for direction, found in scores.items()
        if key in found
    ]
    unseen = [
        [
            direction,
            *(_optional(values[metric], ".2f") for metric in ("bleu", "chrf")),
            str(values["utterances"]),
        ]
        for direction, found in scores.items()
        if (values := found.get("unseen"))
    ]
    tables = [table(["Direction", "Check", "System", "References", "Cases"], checks)]
    return tables + [table(["Not in training", "BLEU", "chrF", "Utterances"], unseen)] * bool(unseen)


def comparison_tables(comparison: Mapping[str, ByDirection], paper_size: str | None = None) -> str:
    """All that `cpcc.evaluation.comparison.compare` returns, beside the paper's `base` or `big` if asked."""
    scores, coherence = (figures(number, paper_size) if paper_size else None for number in (2, 4))
    parts = [systems_table(comparison["scores"], scores), coherence_table(comparison["coherence"], coherence)]
    return "\n\n".join([*filter(None, parts), LEGEND])


def systems_table(
    scores: ByDirection,
    paper: Figures | None = None,
    metrics: Sequence[str] = ("bleu", "ter"),
    difference: bool = False,
) -> str:
    """Tables 2, 3 and 6: systems by direction, a block for each metric, and then the signatures.

    `difference` adds each row's distance from the first.
    """
    blocks = [
        _results_table(
            f"{METRIC_NAMES[metric]} {'↓' if metric == 'ter' else '↑'}",
            {direction: (direction, metric) for direction in scores},
            scores,
            digits=2,
            paper=paper,
            difference=difference,
        )
        for metric in metrics
    ]
    return "\n\n".join([*blocks, signatures(scores, metrics)])


def coherence_table(coherence: ByDirection, paper: Figures | None = None) -> str:
    """Table 4, once for each direction."""
    blocks = []
    for direction, found in coherence.items():
        columns = {heading: (direction, distance) for distance, heading in ORDINALS.items()}
        blocks += [
            _results_table(f"Coherence, {direction}", columns, coherence, digits=4, paper=paper),
            f"0.5 cos + 0.5 on {escape(found['vectors'])}, with {found['coverage']:.0%} of the words known.",
        ]
    return "\n\n".join(blocks)


def ratings_table(ratings: ByDirection) -> str:
    """Table 5, from `cpcc.evaluation.ratings.summarise`, once for each direction."""
    blocks = []
    for direction, found in ratings.items():
        columns = {criterion.capitalize(): (direction, criterion) for criterion in found["kappa"]}
        agreement = ", ".join(
            f"{criterion} {'undefined' if kappa is None else f'{kappa:.3f}'}"
            for criterion, kappa in found["kappa"].items()
        )
        blocks += [
            _results_table(f"Share of yes, {direction}", columns, ratings, digits=3),
            f"Examples: {found['examples']}. Raters: {found['raters']}. Fleiss' kappa: {agreement}.",
        ]
    return "\n\n".join([*blocks, LEGEND])


def _results_table(
    title: str,
    columns: Mapping[str, tuple[str, str]],
    results: ByDirection,
    digits: int,
    paper: Figures | None = None,
    difference: bool = False,
) -> str:
    """A row for each system. `columns` gives each heading's direction and measure."""
    names = list(dict.fromkeys(name for found in results.values() for name in found["systems"]))
    header, cells = [title], [names]
    for heading, (direction, measure) in columns.items():
        measured = [results[direction]["systems"].get(name, {}).get(measure) for name in names]
        printed = [(paper or {}).get(direction, {}).get(name, {}).get(measure) for name in names]
        means = _numbers([result and result["mean"] for result in measured], digits, difference)
        header.append(heading)
        cells.append([_cell(*pair, digits) for pair in zip(means, measured, strict=True)])
        if any(printed):
            header.append("Paper")
            cells.append(_numbers(printed, 1 if measure == "ter" else digits, difference))
    return table(header, zip(*cells, strict=True))


def _numbers(column: Sequence[float | None], digits: int, difference: bool) -> list[str]:
    first = column[0] if difference else None
    texts = ["" if value is None else f"{value:.{digits}f}" for value in column]
    for row, value in enumerate(column[1:], 1):
        if first is not None and value is not None:
            texts[row] += f" ({value - first:+.{digits}f})"
    return texts


def _cell(mean: str, result: Mapping[str, Any] | None, digits: int) -> str:
    if result is None:
        return ""
    marks = "" if result["p"] is None else "†" * sum(result["p"] < level for level in (0.05, 0.01))
    spread = "" if result["spread"] is None else f" ± {result['spread']:.{digits}f}"
    interval = " to ".join(f"{end:.{digits - 1}f}" for end in result["interval"])
    return f"{mean}{marks}{spread}" + (interval and f" ({interval})")


def _optional(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)


def _count(found: Mapping[str, Any]) -> str:
    unscored = f" ({found['unscored']} more without a reference)" if found["unscored"] else ""
    return f"{found['utterances']}{unscored}"


def signatures(scores: ByDirection, metrics: Iterable[str]) -> str:
    directions: dict[tuple[str, str], list[str]] = {}
    for direction, found in scores.items():
        for metric in metrics:
            directions.setdefault((metric, found["signatures"][metric]), []).append(escape(direction))
    return "\n".join(
        f"- {METRIC_NAMES[metric]} ({', '.join(names)}): `{signature}`"
        for (metric, signature), names in sorted(directions.items())
    )
