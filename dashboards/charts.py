"""The paper's figures, as PNG."""

import io
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dashboards.studies import Curve, TrialResult

PANELS_ACROSS = 3


def kl_chart(runs: Mapping[str, Mapping[str, Curve]]) -> bytes:
    """Figure 5: a panel for each run, and a line for each latent."""
    figure, panels = _panels(len(runs))
    for panel, (name, latents) in zip(panels, runs.items(), strict=True):
        for latent, curve in latents.items():
            panel.plot(*zip(*curve, strict=True), label=latent, marker="o" if len(curve) <= 12 else "")
        panel.set(title=name, xlabel="Update", ylabel="KL, nats a token", yscale="log")
        panel.legend()
    return _png(figure)


def sweep_chart(trials: Sequence[TrialResult]) -> bytes:
    """Figure 4: a panel for each setting, with every trial and a line through the best at each value."""
    figure, panels = _panels(len(trials[0].values))
    for panel, key in zip(panels, trials[0].values, strict=True):
        numeric = all(type(trial.values[key]) in (int, float) for trial in trials)
        points = sorted((t.values[key] if numeric else str(t.values[key]), t.bleu) for t in trials)
        panel.scatter(*zip(*points, strict=True), color="silver")
        panel.plot(*zip(*dict(points).items(), strict=True), marker="o")
        panel.set(xlabel=key, ylabel="Dev BLEU")
    return _png(figure)


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    across, down = min(count, PANELS_ACROSS), -(-count // PANELS_ACROSS)
    figure = Figure(figsize=(4 * across, 3 * down), layout="constrained")
    return figure, [figure.add_subplot(down, across, number + 1) for number in range(count)]


def _png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=80)
    return image.getvalue()
