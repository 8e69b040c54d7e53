"""The paper's own figures, to print beside ours."""

from importlib.resources import files
from itertools import product

import yaml

Figures = dict[str, dict[str, dict[str, float]]]
"""By direction, row and measure."""


def figures(table: int, size: str = "base") -> Figures:
    """Table 2, 3, 4, 6 or 7. It is empty for a size that the paper does not report there."""
    printed = yaml.safe_load(files("dashboards").joinpath("paper.yaml").read_text("utf-8"))[table]
    columns = list(product(printed["directions"], printed["measures"]))
    found: Figures = {}
    for row, values in printed.get(size, {}).items():
        for (direction, measure), value in zip(columns, values, strict=True):
            found.setdefault(direction, {}).setdefault(row, {})[measure] = value
    return found
