"""Running `cpcc` commands, and what they cost with every process that they start."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

POLL_SECONDS = 0.25


def cpcc(*arguments: object, settings: dict[str, object] | None = None) -> list[str]:
    flags = [f"--set={key}={value}" for key, value in (settings or {}).items()]
    return [sys.executable, "-m", "cpcc_platform", *map(str, arguments), *flags]


class Meter:
    """Polls a process and its descendants. The kernel's totals miss Ray's workers, whom nobody waits for."""

    def __init__(self, parent: psutil.Process) -> None:
        self._parent = parent
        self._seconds: dict[psutil.Process, float] = {}
        self.peak_bytes = 0
        """Summed over the processes, with a page that several share counted once."""

    @property
    def cpu_seconds(self) -> float:
        return sum(self._seconds.values())

    def poll(self) -> None:
        memory = 0
        for process in (self._parent, *self._parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                self._seconds[process] = sum(process.cpu_times()[:2])
                memory += process.memory_full_info().pss
        self.peak_bytes = max(self.peak_bytes, memory)


def metered(command: list[str]) -> Meter:
    with psutil.Popen(command) as process:
        meter = Meter(process)
        while process.poll() is None:
            meter.poll()
            time.sleep(POLL_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return meter
