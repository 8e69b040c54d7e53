"""Trying a fast way to do something, which may fail on hardware that we have never seen."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)


class DisagreementError(Exception):
    """The fast way ran, but its result is not that of the plain one."""


def fault_of(attempt: Callable[[], object]) -> str | None:
    """Why it failed, in a line, or None. Compilers and drivers raise errors of every kind."""
    try:
        attempt()
    except DisagreementError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
    return None


def announce(part: str, setting: str, fault: str) -> None:
    log.warning("Warning: going on without %s (%s=false skips the check). %s", part, setting, fault)
