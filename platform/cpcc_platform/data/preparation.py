"""Preparing parallel text on Ray Data. Only the driver's node touches files, so no disk need be shared."""

import logging
import math
import pickle
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from cpcc.data.config import DataConfig
from cpcc.data.corpus import Corpus
from cpcc.data.parallel.assembly import Assembly, describe, in_process
from cpcc.errors import CpccError
from cpcc_platform.storage.location import Location

logger = logging.getLogger(__name__)

SMALL_INPUT_BYTES = 1_000_000
"""Less input than this is prepared on the driver, in less time than Ray's workers take to start."""
BYTES_PER_WORKER = 10_000_000
"""Starting a worker takes about as long as preparing this much text."""
QUEUED_BYTES_PER_WORKER = 2**26
"""Room for a few tasks. Without a limit, the reader would put all the text into Ray's object store."""


def local_text(data: DataConfig) -> DataConfig:
    """The same settings, with this node's copy in place of any parallel text at a URI."""

    def fetched(sources: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(Location(source).fetch()) if "://" in source else source for source in sources)

    return data.model_copy(update={key: fetched(getattr(data, key)) for key in ("parallel", "parallel_dev")})


def prepare(data: DataConfig, root: Location) -> Location:
    """Builds the corpus on the connected cluster, unless it is already there."""
    assembly = Assembly(local_text(data))
    location = location_of(assembly, root)
    if location.is_published():
        logger.info("The corpus is already prepared at %s", location)
        return location
    size = sum(
        path.stat().st_size for text in assembly.texts for source in text.sources for path in source.paths
    )
    with tempfile.TemporaryDirectory(prefix="cpcc-prepare-") as scratch:
        folder = Path(scratch, "corpus")
        folder.mkdir()
        workers = math.ceil(size / BYTES_PER_WORKER)
        assembly.write(folder, in_process if size < SMALL_INPUT_BYTES else partial(on_ray, workers))
        report = describe(Corpus(folder).counts)
        if not location.is_published():  # Another job may have finished first, and be reading it.
            location.publish(folder)
    logger.info("Prepared %s: %s", location, report)
    return location


def location_of(assembly: Assembly, root: Location) -> Location:
    """Where `prepare` puts this corpus."""
    return root / "corpora" / f"{'-'.join(assembly.languages)}-{assembly.fingerprint}"


def on_ray(workers: int, tasks: Callable[[], Iterable[Any]], work: Callable[[Any], Any]) -> Iterator[Any]:
    """An `assembly.ParallelMap`: one reader on this node streams tasks to at most `workers`, on any node.

    A task travels as one pickled row, because Ray Data is free to split and merge blocks of many rows.
    """
    import ray.data

    from cpcc_platform.cluster.connection import live_nodes, this_node
    from cpcc_platform.cluster.ray_internals import cores

    # A small machine declares more CPUs than it has, and each worker takes memory.
    if len(live_nodes()) == 1:
        workers = min(workers, cores())

    def read(_: pa.Table) -> Iterator[pa.Table]:
        try:
            yield from map(_as_row, tasks())
        except CpccError as error:
            # Raised here, Ray would log a traceback and wrap the error.
            yield _as_row(error)

    def run(rows: pa.Table) -> Iterator[pa.Table]:
        for task in _from_rows(rows):
            yield _as_row(task if isinstance(task, CpccError) else work(task))

    start = ray.data.from_arrow(_as_row(None))
    start.context.target_max_block_size = 2**20  # Larger blocks would put several tasks on one worker.
    queued = QUEUED_BYTES_PER_WORKER * min(workers, int(ray.cluster_resources().get("CPU", 1)))
    limits = ray.data.ExecutionResources.for_limits(object_store_memory=queued)
    start.context.execution_options.resource_limits = limits
    # The reader asks for no CPU: a head node often has none, and it mostly waits for the workers.
    dataset = start.map_batches(read, batch_format="pyarrow", num_cpus=0, label_selector=this_node())
    # Having fewer tasks than workers is harmless.
    warnings.filterwarnings("ignore", "The maximum number of concurrent tasks")
    pool = ray.data.TaskPoolStrategy(workers)
    dataset = dataset.map_batches(run, batch_format="pyarrow", num_cpus=1, compute=pool)
    for rows in dataset.iter_batches(batch_size=None, batch_format="pyarrow"):
        for result in _from_rows(rows):
            if isinstance(result, CpccError):
                raise result
            yield result


def _as_row(value: Any) -> pa.Table:
    return pa.table({"pickle": pa.array([pickle.dumps(value)], pa.large_binary())})


def _from_rows(rows: pa.Table) -> Iterator[Any]:
    return (pickle.loads(cell.as_buffer()) for cell in rows["pickle"])
