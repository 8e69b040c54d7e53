"""How long the light commands keep a person waiting."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from timeit import repeat

from benchmarks import workload
from benchmarks.processes import cpcc
from benchmarks.results import Row, expense
from cpcc.data.dialogues import in_file_order
from cpcc.data.readers import read_dialogues

WRONG_WORDS = 0.3
"""TER takes longer on worse translations. A good chat system's is about 30."""


def measure(scratch: Path) -> Iterator[Row]:
    test = workload.chats(scratch, workload.TEST_DIALOGUES, workload.TEST_TURNS)
    hypotheses, random = scratch / "hypotheses.txt", Random(0)
    with hypotheses.open("w", encoding="utf-8") as file:
        for turn in in_file_order(read_dialogues(test)):
            words = (turn.reference or "").split()
            print(*(random.choice(words) if random.random() < WRONG_WORDS else w for w in words), file=file)

    for name, files, limit in ("--help", [], 0.3), ("stats", [test], 3), ("score", [test, hypotheses], 3):
        run = partial(subprocess.run, cpcc(name, *files), stdout=subprocess.DEVNULL, check=True)
        yield expense(f"cpcc {name} / limit (s)", median(repeat(run, number=1, repeat=3)), limit, 1)
