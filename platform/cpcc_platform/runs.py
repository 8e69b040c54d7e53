"""The folders under a root that hold runs and sweeps. A name stays tied to what it was started with."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from cpcc.errors import CpccError
from cpcc_platform.storage import Location

RUN_FILE = "run.json"
FORMAT_VERSION = 1
RESERVED_NAMES = ("corpora", "dialogues", "evaluations", "mlflow-artifacts", "mlflow.db", "public")


def run_location(root: Location, name: str, identity: dict[str, Any]) -> Location:
    """Refuses a name that is unfit for a folder, or that was used for something else."""
    if name in RESERVED_NAMES or not re.fullmatch(r"\w[\w.+-]*", name):
        raise CpccError(
            f"--name {name}: use letters, digits and . + - _, and none of {', '.join(RESERVED_NAMES)}"
        )
    _check_unchanged(root / name, identity)
    return root / name


@contextmanager
def claim(location: Location, identity: dict[str, Any]) -> Iterator[None]:
    """Keeps other jobs out of the run, and records what it is."""
    with location.lock():
        _check_unchanged(location, identity)
        location.tidy()
        run = {"format_version": FORMAT_VERSION, "identity": identity}
        (location / RUN_FILE).write_bytes(json.dumps(run, indent=2).encode())
        yield


def run_of(model: Location, root: Location) -> str | None:
    """The name of the run under this root that made the model, if one did."""
    name = PurePosixPath(model.path).parent.name
    return name if name and root / name / "model" == model and (root / name / RUN_FILE).exists() else None


def _check_unchanged(location: Location, identity: dict[str, Any]) -> None:
    if not (location / RUN_FILE).exists():
        return
    before, now = json.loads((location / RUN_FILE).read_bytes())["identity"], json.loads(json.dumps(identity))
    changed = [key for key in sorted(before | now) if before.get(key) != now.get(key)]
    if changed:
        changes = "".join(f"\n  {key}: {before.get(key)} -> {now.get(key)}" for key in changed)
        raise CpccError(f"the run '{location.name}' was started differently. Choose another --name.{changes}")
