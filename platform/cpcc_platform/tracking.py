"""Records runs in MLflow, for a driver, trial or task but never a Train worker.

Every record goes first to an outbox on the local disk, which a background thread delivers in order.
So MLflow can neither slow nor stop a job, and what it misses is sent later, if need be by another command.
"""

import json
import logging
import os
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cpcc_platform.locks import file_lock, repeating
from cpcc_platform.settings import flatten
from cpcc_platform.storage import DEFAULT_ROOT, Location, digest, redact

if TYPE_CHECKING:
    from cpcc_platform.mlflow_store import Store

log = logging.getLogger(__name__)

Status = Literal["FINISHED", "FAILED", "KILLED"]
OUTBOX_VERSION = 1
DELIVERY_SECONDS = 2.0


class Tracking:
    """The runs under one root, in `uri`, else `MLFLOW_TRACKING_URI`, else an SQLite file in the root.

    SQLite needs a disk, so for a root on object storage the file is under this machine's default root.
    A run is named by a key of the caller's choosing, unique within the root.
    """

    def __init__(self, root: Location, uri: str | None = None) -> None:
        self.root = root
        self.folder = Path(root.path if root.is_local else (Location(DEFAULT_ROOT) / digest(root)).path)
        self._embedded_uri = f"sqlite:///{self.folder}/mlflow.db"
        self.uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or self._embedded_uri
        self.is_server = self.uri.startswith(("http://", "https://"))
        self._outbox = self.folder / f".outbox-v{OUTBOX_VERSION}" / digest(redact(self.uri))
        self._is_failing = False

    def store(self) -> "Store":
        """MLflow itself: `.client` and `.experiment_id`. Unlike the rest, this raises during an outage."""
        from cpcc_platform.mlflow_store import Store

        if self.is_server:
            return Store(self.uri, scope=str(self.root), artifacts=None)
        scope = "" if self.uri == self._embedded_uri else str(self.root)
        with file_lock(self._outbox / "create.lock"):
            return Store(self.uri, scope, artifacts=self.folder / "mlflow-artifacts")

    def is_empty(self) -> bool:
        """Whether runs would be in the SQLite file, and no job has made one."""
        return self.uri == self._embedded_uri and not (self.folder / "mlflow.db").exists()

    def ensure(self) -> bool:
        """Creates the database and the experiment, and delivers what earlier commands could not.

        Returns whether MLflow answered.
        """
        with self._surviving_outage():
            self.store()
            self._deliver()
            return True
        return False

    @contextmanager
    def run(
        self,
        key: str,
        name: str,
        tags: Mapping[str, object],
        params: Mapping[str, object],
        parent: str | None = None,
    ) -> Iterator["Run"]:
        """Opens the run, delivers all runs' records while it lasts, and closes it as the block ends."""
        # Imported now, since an import on the delivering thread could interleave with the caller's.
        import cpcc_platform.mlflow_store  # noqa: F401

        self.open(key, name, tags, params, parent)
        status: Status = "FAILED"
        try:
            with repeating(self._deliver, DELIVERY_SECONDS):
                yield Run(self, key)
            status = "FINISHED"
        except KeyboardInterrupt:
            status = "KILLED"
            raise
        finally:
            self.close(key, status)

    def open(
        self,
        key: str,
        name: str,
        tags: Mapping[str, object],
        params: Mapping[str, object],
        parent: str | None,
    ) -> None:
        """Opens the run with this key, or reopens it, nested under the run whose key is `parent`.

        MLflow never changes a parameter, so a reopened run keeps its first values.
        """
        self._post("open", key, name=name, tags=_as_text(tags), params=_as_text(params), parent=parent)

    def close(self, key: str, status: Status) -> None:
        self._post("close", key, status=status, time_ms=_now_ms())
        self._deliver()

    def finish(self, key: str) -> None:
        """Closes a run whose work is done, in case its job died before it could."""
        self._deliver()
        with self._surviving_outage():
            if not self.is_empty() and self.store().is_unfinished(key):
                self.close(key, "FINISHED")

    def run_id(self, key: str) -> str | None:
        """MLflow's id for the run, or None if there is no such run or MLflow is down."""
        self._deliver()
        with self._surviving_outage():
            return self.store().find(key)
        return None

    def metric_history(self, key: str, name: str) -> list[tuple[int, float]]:
        """Steps and values in order. A step that a resumed run repeated has its latest value."""
        self._deliver()
        return self.store().metric_history(key, name)

    def _post(self, action: str, key: str, folder: Path | None = None, **arguments: Any) -> None:
        record = self._outbox / f"{time.time_ns()}-{uuid.uuid4().hex}.json"
        if folder:
            arguments["folder"] = str(shutil.copytree(folder, record.with_suffix("")))
        Location(record).write_bytes(json.dumps([action, {"key": key, **arguments}], default=str).encode())

    def _deliver(self) -> None:
        with self._surviving_outage(), file_lock(self._outbox / "deliver.lock"):
            records = sorted(self._outbox.glob("[0-9]*.json"))
            if not records:
                return
            store = self.store()
            for record in records:
                action, arguments = json.loads(record.read_bytes())
                store.apply(action, arguments)
                record.unlink()
                shutil.rmtree(record.with_suffix(""), ignore_errors=True)
            self._is_failing = False

    @contextmanager
    def _surviving_outage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each of MLflow's stores fails with the errors of its own driver.
            if not self._is_failing:
                log.warning(
                    "MLflow at %s is unavailable (%s). Records wait in %s until it is back.",
                    redact(self.uri),
                    redact(str(error))[:200],
                    self._outbox,
                )
            self._is_failing = True


@dataclass(frozen=True)
class Run:
    """An open run. It can be pickled, and used by any process on the same node."""

    tracking: Tracking
    key: str

    def log_metrics(self, metrics: Mapping[str, float], step: int) -> None:
        values = {name: float(value) for name, value in metrics.items()}
        self.tracking._post("log_metrics", self.key, metrics=values, step=int(step), time_ms=_now_ms())

    def set_tags(self, tags: Mapping[str, object]) -> None:
        self.tracking._post("set_tags", self.key, tags=_as_text(tags))

    def log_table(self, name: str, columns: Mapping[str, list[Any]]) -> None:
        """Stores the table as `name.json`, replacing any earlier one."""
        rows = list(zip(*columns.values(), strict=True))
        self.tracking._post("log_table", self.key, name=name, columns=list(columns), rows=rows)

    def log_artifacts(self, folder: str | Path, name: str) -> None:
        """Stores a copy of the folder, which the caller may delete at once."""
        self.tracking._post("log_artifacts", self.key, Path(folder), name=name)


def _as_text(values: Mapping[str, object]) -> dict[str, str]:
    return {name: redact(str(value)) for name, value in flatten(values).items()}


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
