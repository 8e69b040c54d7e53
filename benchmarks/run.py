#!/usr/bin/env python3
"""Measures cpcc beside its peers, on the hardware that it finds. See docs/speed.md."""

import argparse
import importlib
import json
import os
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "platform")]

SUBJECTS = [
    "commands",
    "preparation",
    "feeding",
    "pretraining",
    "eight_gpus",
    "finetuning",
    "pauses",
    "decoding",
    "one_core",
    "serving",
]
"""Each is a module here, whose `measure` yields rows."""
ON_REQUEST = ["interfaces", "real_chats", "lora", "scaling", "object_storage", "serving_memory", "serving_t5"]


def measure(subject: str, scratch: Path) -> list[dict[str, Any]]:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    rows = importlib.import_module(f"benchmarks.{subject}").measure(scratch)
    return [row.rounded() for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=SUBJECTS + ON_REQUEST,
        default=SUBJECTS,
        metavar="NAME",
        help=f"%(choices)s (default: all but {', '.join(ON_REQUEST)})",
    )
    args = parser.parse_args()
    rows, failed = [], []
    # A fresh process for each subject, so that none inherits another's threads or GPU memory.
    with TemporaryDirectory() as scratch, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for subject in args.only:
            print(f"Measuring {subject}", file=sys.stderr)
            try:
                rows += pool.submit(measure, subject, Path(scratch)).result()
            except Exception:
                traceback.print_exc()
                failed.append(subject)
    print(json.dumps(rows, indent=2) if args.json else tabulate(rows, "keys", "github", floatfmt=",.9g"))
    if failed:
        sys.exit(f"Not measured, for the errors above: {', '.join(failed)}")


if __name__ == "__main__":
    main()
