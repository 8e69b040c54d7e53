"""The line between a run's workers and its driver.

Ray Train's own reports end in its controller, which has no terminal and dies of any error in tracking.
"""

import ray

Reports = list[tuple[int, dict[str, float]]]


@ray.remote(num_cpus=0)
class Mailbox:
    def __init__(self) -> None:
        self._reports: Reports = []
        self._refusal: str | None = None
        self._stopping = False

    def post(self, step: int, metrics: dict[str, float]) -> bool:
        self._reports.append((step, metrics))
        return self._stopping

    def refuse(self, message: str) -> None:
        self._refusal = message

    def collect(self, stopping: bool) -> tuple[Reports, str | None]:
        reports, self._reports, self._stopping = self._reports, [], stopping
        return reports, self._refusal
