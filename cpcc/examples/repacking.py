"""Dealing a micro-batch's examples into fuller rows, for a device that needs no fixed shapes.

Fixed rows keep room for cues and histories that few of them fill.
"""

import math

import numpy as np

from cpcc.data.vocabulary import CLS, END, PAD
from cpcc.examples.contexts import Arrays, collate

EXAMPLES_PER_ROW = 7
"""With fewer, the rows' lengths cannot be evened out. With more, attention costs more."""
FULL = 0.9
"""Rows with this share of tokens in their source are left as they are."""
MOST_SWAPS = 32
CONTEXT_WEIGHT = 0.3
"""How much it matters to even out a context beside a sentence, which passes through every layer."""


def repacked(batch: Arrays) -> Arrays:
    """The same examples, in rows that are no wider than their fullest. It must hold at least one."""
    if (filled := (batch["source"] != PAD).mean()) >= FULL:
        return batch
    examples = _examples_in(batch)
    lengths = np.array([[len(values) for values in example.values()] for example in examples])
    is_sentence = np.array([name in ("source", "target") for name in batch])
    # A row is at least as wide as the longest example, so any more rows would be partly empty.
    most_rows = int((lengths.sum(0) // lengths.max(0))[is_sentence].min())
    rows_as_wide_as_now = math.ceil(filled * len(batch["source"]))
    count = min(most_rows, max(rows_as_wide_as_now, len(examples) // EXAMPLES_PER_ROW))
    rows = _evenly(lengths / lengths.mean(0) * np.where(is_sentence, 1, CONTEXT_WEIGHT), count)
    return collate([[examples[number] for number in np.flatnonzero(rows == row)] for row in range(count)])


def _evenly(sizes: np.ndarray, count: int) -> np.ndarray:
    """Each example's row, so that the rows' sums of `sizes` [examples, columns] are nearly equal."""
    rows, filled = np.zeros(len(sizes), int), np.zeros((count, sizes.shape[1]))
    for number in np.argsort(-sizes.sum(1), kind="stable"):
        rows[number] = (filled @ sizes[number]).argmin()
        filled[rows[number]] += sizes[number]
    # Then swaps, each time the one that most lowers the sum of the squares of `filled`.
    for _ in range(MOST_SWAPS):
        overlaps = sizes @ (filled[rows] - sizes).T
        changes = overlaps - overlaps.diagonal()
        changes = np.where(rows[:, None] == rows, 0, changes + changes.T)
        first, second = divmod(changes.argmin(), len(sizes))
        if changes[first, second] >= 0:
            break
        filled[rows[first]] += sizes[second] - sizes[first]
        filled[rows[second]] += sizes[first] - sizes[second]
        rows[[first, second]] = rows[[second, first]]
    return rows


def _examples_in(batch: Arrays) -> list[Arrays]:
    """The inverse of `collate`."""
    counts = (batch["source"] == END).sum(1)
    columns = []
    for name, array in batch.items():
        if name in ("language", "role"):
            columns.append(list(array[np.arange(array.shape[1]) < counts[:, None], None]))
        elif name in ("source", "target"):
            tokens = array[array != PAD]
            columns.append(np.split(tokens, np.flatnonzero(tokens == END)[:-1] + 1))
        else:
            context = array[array[..., 0] != PAD]
            columns.append(np.split(context, np.flatnonzero(context[:, 0] == CLS)[1:]))
    return [dict(zip(batch, values, strict=True)) for values in zip(*columns, strict=True)]
