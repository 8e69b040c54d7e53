"""The results of a study or a sweep, as a page of Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple

from dashboards.evaluation import history_table
from dashboards.paper import figures
from dashboards.tables import LEGEND, coherence_table, systems_table, table

Curve = list[tuple[int, float]]


@dataclass
class Findings:
    """One recipe's results. Scores are those of `cpcc.evaluation.comparison.compare`, by direction."""

    size: str
    with_reference_history: dict[str, Any] = field(default_factory=dict)
    online: dict[str, Any] = field(default_factory=dict)
    ablations: dict[str, Any] = field(default_factory=dict)
    coherence: dict[str, Any] = field(default_factory=dict)
    first_stage: dict[str, Any] = field(default_factory=dict)
    history: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By direction and system, for the first seed, as are the rest."""
    seconds: dict[str, dict[str, float]] = field(default_factory=dict)
    kl: dict[str, dict[str, Curve]] = field(default_factory=dict)
    """By run and latent."""


class TrialResult(NamedTuple):
    values: dict[str, Any]
    bleu: float | None
    step: int | None
    outcome: str


def study_page(findings: Findings, beside_paper: bool, kl_chart: str) -> str:
    """A size that the paper lacks stands beside its base."""
    size = "big" if findings.size == "big" else "base"
    paper = {number: figures(number, size) if beside_paper else None for number in (2, 3, 4, 6)}
    sections = {
        "Systems, with reference history (Table 2)": systems_table(findings.with_reference_history, paper[2]),
        "Systems, online": systems_table(findings.online),
        "Ablations on the dev set, with reference history (Table 3)": findings.ablations
        and systems_table(findings.ablations, paper[3], difference=True),
        "Coherence (Table 4)": coherence_table(findings.coherence, paper[4]),
        "Use of the history": "\n\n".join(history_table(*item) for item in findings.history.items()),
        "KL divergence (Figure 5)": findings.kl and f"![KL per target token over training]({kl_chart})",
        "First stage, on sentences (Table 6)": findings.first_stage
        and systems_table(findings.first_stage, paper[6], ["bleu"]),
        "Running time (Table 7)": _times_table(findings.seconds)
        + (f"\n\n{_paper_times_table(size)}" if beside_paper else ""),
    }
    note = f" The paper's figures are for its {size} models." if beside_paper else ""
    parts = [f"## Size: {findings.size}", LEGEND + note]
    return "\n\n".join(parts + [f"### {title}\n\n{text}" for title, text in sections.items() if text])


def sweep_table(trials: Sequence[TrialResult]) -> str:
    rows = [
        [
            *(f"{value:.3g}" if isinstance(value, float) else str(value) for value in trial.values.values()),
            "" if trial.bleu is None else f"{trial.bleu:.2f}",
            str(trial.step or ""),
            trial.outcome,
        ]
        for trial in sorted(trials, key=lambda trial: (trial.outcome != "finished", -(trial.bleu or 0)))
    ]
    return table([*trials[0].values, "Dev BLEU", "Steps", "Outcome"], rows)


def _times_table(seconds: dict[str, dict[str, float]]) -> str:
    systems = dict.fromkeys(name for run in seconds.values() for name in run)
    rows = [
        [name, *(str(timedelta(seconds=round(run[name]))) if name in run else "" for run in seconds.values())]
        for name in systems
    ]
    return table(["Training and validation", *seconds], rows)


def _paper_times_table(size: str) -> str:
    hours = figures(7, size)
    stages = next(iter(hours.values()))
    rows = [[stage, *(f"{run[stage]['hours']:g} h" for run in hours.values())] for stage in stages]
    return table(["Paper, on 8 and then 2 V100s", *hours], rows)
