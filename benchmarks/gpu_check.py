#!/usr/bin/env python3
"""Proves the GPU path: its tests, the default recipe on real data, and the benchmark's main rows.

Needs no network. A part that fails does not stop the others. See docs/gpus.md.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import psutil
from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "platform")]

from benchmarks.processes import cpcc  # noqa: E402

PARTS = ("tests", "recipe", "benchmark")
DATA_FLAGS = ("parallel", "train", "dev", "test")
STOP_SECONDS = 10
"""What a part gets to end by itself, once the time is up."""
TELLING_LINES = ("Warning", "training on", ": using ", "passes over", "Searching on")
LOG_TAIL = 3000


@dataclass
class Part:
    status: str = "timed out"
    """Or `passed`, `failed`, `fell back` if some of the fast path was dropped, or `skipped`."""
    seconds: float = 0
    figures: list[dict[str, Any]] = field(default_factory=list)
    """Each has a `name` and `ours`. A benchmark's row also has `peer`, `ratio` and `target`."""
    notes: list[str] = field(default_factory=list)
    """What its jobs said about their devices, plans and paths, and their warnings."""
    log: str = ""
    """The end of its output, unless it passed."""


class Check:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.deadline = time.monotonic() + 60 * args.minutes - 2 * STOP_SECONDS

    def tests(self) -> Part:
        report = self.scratch / "tests.xml"
        folders = [ROOT / "tests" / name for name in ("training", "decoding")]
        part, _ = self._run(
            "tests", [sys.executable, "-m", "pytest", "-m", "gpu", f"--junitxml={report}", *folders]
        )
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else ():
            outcomes = {"failure": "failed", "error": "failed", "skipped": "skipped"}
            outcome = next((outcomes[child.tag] for child in case if child.tag in outcomes), "passed")
            part.figures.append({"name": case.get("name"), "ours": outcome})
        if part.status == "passed" and all(figure["ours"] == "skipped" for figure in part.figures):
            part.status = "skipped"
        return part

    def recipe(self) -> Part:
        flags = [f"--{name}={getattr(self.args, name)}" for name in DATA_FLAGS]
        flags += [f"--set={assignment}" for assignment in self.args.set]
        part, output = self._run(
            "recipe", cpcc("finetune", "--json", "--root", self.scratch / "runs", *flags)
        )
        for direction, scores in json.loads(
            output if part.status in ("passed", "fell back") else "{}"
        ).items():
            part.figures += [
                {"name": f"{direction} {m}, online", "ours": scores[m]} for m in ("bleu", "chrf", "ter")
            ]
        return part

    def benchmark(self) -> Part:
        rehearsal = ["--rehearse"] * self.args.rehearse
        part, output = self._run("benchmark", [sys.executable, "-m", "benchmarks.main_rows", *rehearsal])
        part.figures = [json.loads(line) for line in output.splitlines()]
        return part

    def _run(self, name: str, command: list[Any]) -> tuple[Part, str]:
        """And the command's standard output, as far as it got."""
        part, start = Part(), time.monotonic()
        output, log = self.scratch / f"{name}.out", self.scratch / f"{name}.log"
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        print(f"Running the {name}", file=sys.stderr)
        with output.open("w") as stdout, log.open("w") as stderr:
            process = psutil.Popen(command, stdout=stdout, stderr=stderr, env=environment)
            try:
                part.status = "failed" if process.wait(max(0, self.deadline - start)) else "passed"
            except psutil.TimeoutExpired:
                _stop(process)
        part.seconds = round(time.monotonic() - start)
        part.notes = [line for line in log.read_text().splitlines() if any(w in line for w in TELLING_LINES)]
        if part.status == "passed" and any("without" in note and "Warning" in note for note in part.notes):
            part.status = "fell back"
        if part.status != "passed":
            part.log = output.read_text()[-LOG_TAIL:] + log.read_text()[-LOG_TAIL:]
        return part, output.read_text()


def _stop(process: psutil.Process) -> None:
    family = [process, *process.children(recursive=True)]
    process.terminate()
    for survivor in psutil.wait_procs(family, STOP_SECONDS)[1]:
        with suppress(psutil.NoSuchProcess):
            survivor.kill()


def _table(parts: dict[str, Part]) -> str:
    rows: list[dict[str, Any]] = []
    for name, part in parts.items():
        rows += [{"part": name, "name": f"{part.seconds} s", "ours": part.status}, *part.figures]
    return tabulate(rows, "keys", "github")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in DATA_FLAGS:
        parser.add_argument(f"--{name}", required=True, metavar="PATH", help="as for cpcc finetune")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="changes the recipe")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
    parser.add_argument(
        "--minutes", type=float, default=9, help="then what still runs is stopped (default: 9)"
    )
    parser.add_argument(
        "--rehearse", action="store_true", help="benchmark toy models, whose figures mean nothing"
    )
    parser.add_argument("--output", type=Path, default=Path("gpu-check.json"), metavar="FILE")
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    parts: dict[str, Part] = {}
    with TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        check = Check(args, Path(scratch))
        # Only the benchmark needs the machine to itself.
        for together in (PARTS[:2], PARTS[2:]):
            runs: dict[str, Callable[[], Part]] = {n: getattr(check, n) for n in together if n in args.only}
            parts |= zip(runs, pool.map(lambda run: run(), runs.values()), strict=True)
            stored = {"format_version": 1, "parts": {name: asdict(part) for name, part in parts.items()}}
            args.output.write_text(json.dumps(stored, indent=2))
    print(_table(parts), *(note for part in parts.values() for note in part.notes), sep="\n")
    if faulty := [name for name, part in parts.items() if part.status not in ("passed", "skipped")]:
        sys.exit(f"Not passed: {', '.join(faulty)}. Their logs are in {args.output}.")


if __name__ == "__main__":
    main()
