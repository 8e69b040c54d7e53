"""The rows that `gpu_check` measures. Each is printed as JSON at once, in case the time runs out."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import decoding, pretraining
from benchmarks.results import Row
from cpcc import fallback


def measurements(scratch: Path, rehearse: bool) -> Iterator[Callable[[], Iterator[Row]]]:
    cases = [pretraining.TOY] if rehearse else pretraining.CASES["cuda"][:2]
    # Ours come first, since the peer's GPU memory stays with this process.
    yield from (partial(pretraining.beside_goal, scratch, case) for case in cases)
    yield partial(decoding.one_turn, scratch, cases[0].size)
    yield from (partial(pretraining.beside_peer, scratch, case, compiled=False) for case in cases)
    yield from (
        partial(pretraining.beside_peer, scratch, case, compiled=True)
        for case in cases
        if case.compiled_target
    )


def main() -> None:
    results = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def record(measure: Callable[[], Iterator[Row]]) -> None:
        for row in measure():
            print(json.dumps(row.rounded()), file=results, flush=True)

    with TemporaryDirectory() as scratch:
        wanted = measurements(Path(scratch), "--rehearse" in sys.argv)
        faults = [fault for measure in wanted if (fault := fallback.fault_of(partial(record, measure)))]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
