"""The report's plots, as data URIs. The browser draws their text, with whatever fonts it needs."""

import io
from base64 import b64encode
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dashboards.studies import Curve, TrialResult
from dashboards.tables import ByDirection

WIDTH_INCHES = 11
COLOURS = [to_hex(f"C{number}") for number in range(10)]
MAP_AXES = {"model.latent_size": "Latent size", "model.context_turns": "Context turns"}
CURVES = {
    "train/loss": "Training loss",
    "dev/bleu": "Dev BLEU",
    "train/tokens_per_second": "Target tokens a second",
    **{f"train/kl_{name}": f"KL of {name}" for name in ("sentence", "role", "coherence", "consistency")},
}
style = matplotlib.rc_context(
    {
        "svg.fonttype": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 11,
        "grid.color": "#e8eaee",
    }
)


@style
def intervals(scores: ByDirection, ours: Sequence[str]) -> str:
    """BLEU and its 95% interval, with a panel for each direction."""
    figure = _figure(0.8 + 0.3 * max(len(found["systems"]) for found in scores.values()))
    [panels] = figure.subplots(1, len(scores), sharey=True, squeeze=False)
    for panel, (direction, found) in zip(panels, scores.items(), strict=True):
        for row, (name, results) in enumerate(found["systems"].items()):
            colour = COLOURS[0] if name in ours else "gray"
            panel.plot(
                results["bleu"]["interval"],
                [row, row],
                color=colour,
                linewidth=5,
                alpha=0.3,
                solid_capstyle="butt",
            )
            panel.plot(results["bleu"]["mean"], row, "o", color=colour)
        rows = len(found["systems"])
        panel.set_yticks(range(rows), list(found["systems"]), parse_math=False)
        panel.set(title=f"BLEU, {direction}", ylim=(rows - 0.5, -0.5))
        panel.grid()
    return _svg(figure)


@style
def curves(runs: Sequence[Mapping[str, Curve]]) -> str:
    """A panel for each of `CURVES` that some run has, with the runs in the order of `COLOURS`."""
    metrics = [metric for metric in CURVES if any(metric in run for run in runs)]
    across = 4 if len(metrics) in (4, 7) else 3
    down = -(-len(metrics) // across)
    figure = _figure(2.6 * down)
    for number, metric in enumerate(metrics, 1):
        panel = figure.add_subplot(down, across, number, title=CURVES[metric], xlabel="Update")
        for run, colour in zip(runs, COLOURS, strict=False):
            if points := run.get(metric):
                panel.plot(*zip(*points, strict=True), "o-" if len(points) < 20 else "-", color=colour, ms=3)
        panel.set_xlim(left=0)
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        panel.set_ylim(bottom=None if metric in ("train/loss", "dev/bleu") else 0)
        panel.grid()
    return _svg(figure)


@style
def sweep_map(trials: Sequence[TrialResult]) -> str:
    """The best dev BLEU at each context length and latent size (Figure 4)."""
    points = sorted((trial.bleu or 0, *(int(trial.values[key]) for key in MAP_AXES)) for trial in trials)
    best = {(size, turns): bleu for bleu, size, turns in points}
    sizes, lengths = (sorted(set(values)) for values in zip(*best, strict=True))
    figure = _figure(1 + 0.7 * len(lengths), min(2 + 1.2 * len(sizes), WIDTH_INCHES))
    panel = figure.add_subplot()
    grid = [[best.get((size, turns), float("nan")) for size in sizes] for turns in lengths]
    panel.pcolormesh(list(map(str, sizes)), list(map(str, lengths)), grid, cmap="Blues", alpha=0.6)
    for (size, turns), bleu in best.items():
        panel.text(sizes.index(size), lengths.index(turns), f"{bleu:.2f}", ha="center", va="center")
    panel.set(title="Best dev BLEU", **dict(zip(("xlabel", "ylabel"), MAP_AXES.values(), strict=True)))
    return _svg(figure)


def data_uri(kind: str, image: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(image).decode()}"


def _figure(height_inches: float, width_inches: float = WIDTH_INCHES) -> Figure:
    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def _svg(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return data_uri("svg+xml", image.getvalue())
