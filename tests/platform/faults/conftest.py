import os
from contextlib import suppress

import psutil
import pytest
from mishaps import Job, Pauses, end


@pytest.fixture
def pauses(tmp_path, monkeypatch):
    for name in ("RAY_ADDRESS", "MLFLOW_TRACKING_URI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RAY_raylet_start_wait_time_s", "300")  # For a busy machine.
    return Pauses(tmp_path / "pauses")


@pytest.fixture
def start(tmp_path, pauses):
    """Starts a job, and ends it with the test."""
    jobs = []

    def start(*command):
        jobs.append(Job(command, tmp_path / f"job-{len(jobs)}.log", os.environ | pauses.environment))
        return jobs[-1]

    yield start
    for job in jobs:
        with suppress(psutil.NoSuchProcess):
            end([job.process, *job.process.children(recursive=True)])
        job.process.poll()
