"""Sharing a batch among a CPU's cores. A search's operations are too small for PyTorch to share them well."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Thread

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
    with ThreadPoolExecutor(count, initializer=_use_threads, initargs=(threads // count, threads)) as pool:
        parts = list(pool.map(function, (items[first::count] for first in range(count))))
    return [parts[number % count][number // count] for number in range(len(items))]


def _use_threads(count: int, default: int) -> None:
    """In this thread alone. The number that was set last holds for every new thread, so another resets it."""
    torch.get_num_threads()  # A thread's first call takes up the default.
    torch.set_num_threads(count)
    resetting = Thread(target=torch.set_num_threads, args=(default,))
    resetting.start()
    resetting.join()
