"""Sharing a batch among a CPU's cores. A search's operations are too small for PyTorch to share them well."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

MOST_PARTS = 4
"""Much of a search holds Python's lock, so more would mostly wait for it."""
SMALLEST_PART = 8
"""Each part reads all the weights at every step, which for fewer sentences takes most of the time."""


def side_by_side[Item, Result](
    function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """`function(items)`, made from parts that each have a thread and a share of PyTorch's threads."""
    threads = torch.get_num_threads()
    count = min(threads, MOST_PARTS, len(items) // SMALLEST_PART)
    if count < 2:
        return function(items)
    try:
        with ThreadPoolExecutor(
            count, initializer=torch.set_num_threads, initargs=(threads // count,)
        ) as pool:
            parts = list(pool.map(function, (items[first::count] for first in range(count))))
    finally:
        torch.set_num_threads(threads)  # The last number that was set holds for any new thread.
    return [parts[number % count][number // count] for number in range(len(items))]
