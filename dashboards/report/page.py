"""The page: sections of tables, plots and chats, in one file that loads nothing and runs no script."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt

from dashboards.charts import sweep_chart
from dashboards.report import plots
from dashboards.report.chats import Chat
from dashboards.studies import Curve, TrialResult, sweep_table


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
    return Section(name, f"{len(finished)} of this sweep's {len(trials)} trials finished.", parts)


def curves_part(title: str, runs: Mapping[str, Mapping[str, Curve]]) -> Part:
    legend = dict(zip(runs, plots.COLOURS, strict=False))
    return Part(title, plot=plots.curves(list(runs.values())), legend=legend)


def render(title: str, note: str, sections: Sequence[Section]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["markdown"] = MarkdownIt("commonmark", {"html": False}).enable("table").render
    return templates.get_template("page.html").render(title=title, note=note, sections=sections)
