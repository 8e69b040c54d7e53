"""A row of the table. A higher ratio is better, and the row holds when its ratio reaches its target."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    ours: float
    peer: float
    """Where nothing else does the same work, the limit that we set ourselves."""
    ratio: float
    target: float | None

    def rounded(self) -> dict[str, object]:
        """By name, with three digits of each figure."""
        return {k: float(f"{v:.3g}") if isinstance(v, float) else v for k, v in self._asdict().items()}


def rate(name: str, ours: float, peer: float, target: float | None) -> Row:
    """For a figure that should be high."""
    return Row(name, ours, peer, ours / peer, target)


def expense(name: str, ours: float, peer: float, target: float | None) -> Row:
    """For a figure that should be low."""
    return Row(name, ours, peer, peer / ours, target)
