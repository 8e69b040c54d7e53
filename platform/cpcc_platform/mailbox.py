"""The line between a run's workers and its driver.

Ray Train's own reports end in its controller, which has no terminal and dies of any error in tracking.
"""

import time
from collections.abc import Callable
from typing import Any

import ray

from cpcc_platform.cluster import this_node

Reports = list[tuple[int, dict[str, float]]]


class Mailbox:
    """Made by the driver, and kept on its node so that it outlives any worker."""

    def __init__(self) -> None:
        self._actor: Any = ray.remote(_Contents).options(num_cpus=0, label_selector=this_node()).remote()

    def report(self, step: int, metrics: dict[str, float]) -> bool:
        """Answers whether the run should checkpoint and stop."""
        return ray.get(self._actor.report.remote(step, metrics))

    def wait_until_read(self) -> None:
        """Comes before storing progress. No crash then loses a metric, and no orphaned worker writes."""
        sent = ray.get(self._actor.count_sent.remote())
        while ray.get(self._actor.count_read.remote()) < sent:
            time.sleep(0.05)

    def read(self, record: Callable[[int, dict[str, float]], None]) -> None:
        reports = ray.get(self._actor.unread.remote())
        for step, metrics in reports:
            record(step, metrics)
        if reports:
            self._actor.mark_read.remote(len(reports))

    def stopping(self, stop: bool = False) -> bool:
        """Whether the run is to stop. With `stop`, the driver asks for that."""
        return ray.get(self._actor.stopping.remote(stop))

    def refusal(self, message: str | None = None) -> str | None:
        """The first error that a restart would not cure. Given a message, a worker reports one."""
        return ray.get(self._actor.refusal.remote(message))

    def close(self) -> None:
        """Any worker that is left fails at its next report."""
        ray.kill(self._actor)


class _Contents:
    def __init__(self) -> None:
        self._unread: Reports = []
        self._read = 0
        self._refusal: str | None = None
        self._stopping = False

    def report(self, step: int, metrics: dict[str, float]) -> bool:
        self._unread.append((step, metrics))
        return self._stopping

    def unread(self) -> Reports:
        return self._unread

    def mark_read(self, count: int) -> None:
        del self._unread[:count]
        self._read += count

    def count_read(self) -> int:
        return self._read

    def count_sent(self) -> int:
        return self._read + len(self._unread)

    def stopping(self, stop: bool) -> bool:
        self._stopping |= stop
        return self._stopping

    def refusal(self, message: str | None) -> str | None:
        self._refusal = self._refusal or message
        return self._refusal
