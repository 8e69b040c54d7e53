"""The line between a run's workers and its driver.

Ray Train's own reports end in its controller, which has no terminal and dies of any error in tracking.
"""

from typing import Any

import ray

Reports = list[tuple[int, dict[str, float]]]


class Mailbox:
    """Made by the driver, and kept on its node so that it outlives any worker."""

    def __init__(self) -> None:
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        self._actor: Any = ray.remote(_Contents).options(num_cpus=0, label_selector=here).remote()

    def report(self, step: int, metrics: dict[str, float]) -> bool:
        """Answers whether the run should checkpoint and stop."""
        return ray.get(self._actor.report.remote(step, metrics))

    def collect(self, stopping: bool) -> Reports:
        return ray.get(self._actor.collect.remote(stopping))

    def refusal(self, message: str | None = None) -> str | None:
        """The first error that a restart would not cure. Given a message, a worker reports one."""
        return ray.get(self._actor.refusal.remote(message))


class _Contents:
    def __init__(self) -> None:
        self._reports: Reports = []
        self._refusal: str | None = None
        self._stopping = False

    def report(self, step: int, metrics: dict[str, float]) -> bool:
        self._reports.append((step, metrics))
        return self._stopping

    def collect(self, stopping: bool) -> Reports:
        reports, self._reports, self._stopping = self._reports, [], stopping
        return reports

    def refusal(self, message: str | None) -> str | None:
        self._refusal = self._refusal or message
        return self._refusal
