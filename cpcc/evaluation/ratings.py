"""The results of the human evaluation (section 6.3, Table 5)."""

from collections.abc import Collection
from typing import Any

import numpy as np

from cpcc.evaluation.sheets import CRITERIA, Key
from cpcc.evaluation.significance import contrast, mean_statistics, ratio


def fleiss_kappa(votes: np.ndarray) -> float | None:
    """From `votes[item, category]`. It is undefined for one rater, or if only one category was used."""
    raters = votes[0].sum()
    chance = ((votes.sum(0) / votes.sum()) ** 2).sum()
    if raters < 2 or chance == 1:
        return None
    observed = (votes * (votes - 1)).sum(1).mean() / (raters * (raters - 1))
    return float((observed - chance) / (1 - chance))


def summarise(key: Key, answers: np.ndarray, ours: Collection[str] = ()) -> dict[str, dict[str, Any]]:
    """By direction: `systems[name][criterion]`, a `Result` of the share of yes, and `kappa[criterion]`."""
    raters = len(answers)
    found = {}
    for direction in dict.fromkeys(example.direction for example in key.examples):
        examples = [example for example in key.examples if example.direction == direction]
        rows = {name: [example.rows[name] for example in examples] for name in key.systems}
        # A row that systems share was judged once, so it counts once towards agreement.
        judged = np.unique(list(rows.values()))
        systems: dict[str, dict[str, Any]] = {name: {} for name in rows}
        kappa = {}
        for criterion, yes in zip(CRITERIA, answers.sum(0).T, strict=True):
            statistics = {name: mean_statistics([yes[places] / raters]) for name, places in rows.items()}
            for name, result in contrast(statistics, ratio, ours).items():
                systems[name][criterion] = result
            kappa[criterion] = fleiss_kappa(np.column_stack([yes, raters - yes])[judged])
        found[direction] = {"systems": systems, "kappa": kappa, "examples": len(examples), "raters": raters}
    return found
