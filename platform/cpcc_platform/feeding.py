"""Feeding a training worker from Ray Data. Its tasks import no PyTorch."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import ray.data

from cpcc.data.contexts import Arrays
from cpcc.data.corpus import Corpus
from cpcc.data.feed import Feed
from cpcc.data.rows import PairRows, Rows
from cpcc_platform.storage import Location

CHUNK_ROWS = 2048
"""Rows in a block: enough to hide Ray's cost per block."""
BLOCK_BYTES = 2**21
"""About the smallest chunk, so that training starts on the first one."""
CHUNKS_PER_TASK = 8
TASKS_AT_ONCE = 2


def pair_rows(corpus: Location, directions: Sequence[str]) -> Rows:
    return PairRows(Corpus(corpus.fetch()), directions)


def stream(open_rows: Callable[[], Rows], feed: Feed, steps: range) -> Iterator[Arrays]:
    """Blocks arrive in order, with a Ray Data row for each step."""
    chunk_steps = max(1, CHUNK_ROWS // (len(feed.micro_batches) * feed.micro_batch_rows))

    def load(block: Arrays) -> Iterator[Arrays]:
        rows = open_rows()
        for start in block["start"]:
            yield feed.load(rows, range(start, min(start + chunk_steps, steps.stop)))

    starts = np.array(steps[::chunk_steps])
    tasks = np.array_split(starts, -(-len(starts) // CHUNKS_PER_TASK))
    dataset = ray.data.from_blocks([pa.table({"start": task}) for task in tasks])
    dataset.context.execution_options.preserve_order = True
    dataset.context.target_max_block_size = BLOCK_BYTES
    # Trainers may hold every CPU, and feeding takes a small part of one, so it asks for none.
    dataset = dataset.map_batches(load, num_cpus=0, compute=ray.data.TaskPoolStrategy(TASKS_AT_ONCE))
    yield from dataset.iter_batches(batch_size=None)
