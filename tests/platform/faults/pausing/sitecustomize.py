"""On `PYTHONPATH`, this holds a process still in the middle of a checkpoint. See `mishaps.Pauses`."""

import json
import os
import re
import sys
import time
from functools import cache
from pathlib import Path

EVENTS = {"open", "os.mkdir", "os.rename", "shutil.rmtree"}
UNFINISHED_CHECKPOINT = re.compile(r"/tmp\w+/checkpoint/|/checkpoints/\.step-")


@cache
def own_order():
    for path in sorted(Path(os.environ["PAUSES"]).glob("*.order"))[:1]:
        return path, json.loads(path.rename(path.with_suffix(".taken")).read_text())


def count(event, arguments):
    if event in EVENTS and UNFINISHED_CHECKPOINT.search(str(arguments)) and own_order():
        path, order = own_order()
        if order["event"] in (None, event):
            order["operations"] -= 1
            if order["operations"] == 0:
                path.with_suffix(".pid").write_text(str(os.getpid()))
                path.with_suffix(".paused").touch()
                while path.with_suffix(".paused").exists():
                    time.sleep(0.01)


sys.addaudithook(count)
