"""The page: sections of tables, plots and chats, in one file that loads nothing and runs no script."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt

from dashboards.charts import sweep_chart
from dashboards.report import plots
from dashboards.report.chats import Chat
from dashboards.studies import Curve, TrialResult, sweep_table
from dashboards.tables import LEGEND, table


class Part(NamedTuple):
    title: str
    markdown: str = ""
    plot: str = ""
    legend: Mapping[str, str] = {}
    """The colour of each name."""
    systems: Sequence[str] = ()
    chats: Sequence[Chat] = ()
    folded: bool = False


class Section(NamedTuple):
    title: str
    note: str
    parts: Sequence[Part]


def sweep_section(name: str, trials: Sequence[TrialResult]) -> Section:
    parts = [Part("Trials", sweep_table(trials), folded=len(trials) > 12)]
    finished = [trial for trial in trials if trial.outcome == "finished"]
    if finished and plots.MAP_AXES.keys() <= trials[0].values.keys():
        parts.insert(0, Part("Context length and latent size", plot=plots.sweep_map(finished)))
    elif finished and trials[0].values:
        parts.insert(0, Part("Dev BLEU by setting", plot=plots.data_uri("png", sweep_chart(finished))))
    return Section(f"Sweep {name}", f"{len(finished)} of {len(trials)} trials finished.", parts)


def curves_part(title: str, runs: Mapping[str, Mapping[str, Curve]], total_runs: int) -> Part:
    legend = dict(zip(runs, plots.COLOURS, strict=False))
    note = f"{len(runs)} of {total_runs} runs: the first seed of the newest settings, ablations aside."
    return Part(title, note if total_runs > len(runs) else "", plots.curves(list(runs.values())), legend)


def left_out_section(reasons: Mapping[str, str]) -> Section:
    part = Part("Runs and evaluations", table(["What", "Why"], reasons.items()))
    return Section(f"Left out ({len(reasons)})", "These are in none of the tables above.", [part])


def render(title: str, note: str, sections: Sequence[Section]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["markdown"] = _html
    return templates.get_template("page.html").render(
        title=title, note=note, legend=LEGEND, sections=sections
    )


def _html(markdown: str) -> str:
    """With intervals set small, so that the scores stand out."""
    html = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    return re.sub(r"(\([-\d.]+ to [-\d.]+\))</td>", r"<small>\1</small></td>", html)
