"""When a failed group of workers starts again. `faults/` kills real ones."""

import threading

import pytest

from cpcc.errors import CpccError
from cpcc_platform.storage.location import Location
from cpcc_platform.training import worker
from cpcc_platform.training.launch import MAX_RESTARTS, RestartPolicy


class LocalChannel:
    def __init__(self):
        self.flags, self.lines = {}, []
        self.say, self.is_set = self.lines.append, self.flags.get

    def set_flag(self, flag, value=True):
        self.flags[flag] = value


@pytest.fixture
def policy(tmp_path):
    return RestartPolicy(LocalChannel(), Location(tmp_path), on_gpus=True)


def fail(policy):
    policy.after_exception(None, {1: RuntimeError("out of memory")})


@pytest.mark.parametrize(("reported", "leaves"), [("--", True), ("+-", False), ("-+-", False), ("+--", True)])
def test_gpu_workers_that_keep_dying_before_their_first_report_leave_the_fast_path(policy, reported, leaves):
    for attempt in reported:
        assert not policy.channel.is_set("plain path")
        if attempt == "+":
            policy.channel.set_flag("trained")
        fail(policy)
    assert bool(policy.channel.is_set("plain path")) == leaves


def test_an_error_for_the_user_ends_the_run_whatever_it_did_to_other_workers(policy):
    with pytest.raises(CpccError, match="disk is full"):
        policy.after_exception(None, {0: RuntimeError("connection reset"), 1: CpccError("the disk is full")})
    assert policy.channel.lines == []


def test_restarts_are_limited_only_between_checkpoints(policy, tmp_path):
    for step in range(3):
        (tmp_path / f"step-{step}").mkdir()
        for _ in range(MAX_RESTARTS):
            fail(policy)
    with pytest.raises(CpccError, match="failed 4 times"):
        fail(policy)


def test_a_worker_is_ended_only_once_it_is_stuck_on_a_few_updates(monkeypatch):
    lines, ended = [], threading.Event()
    monkeypatch.setattr(worker.os, "_exit", lambda code: ended.set())
    monkeypatch.setattr(worker, "STUCK_SECONDS", 0.3)
    chunk, passed = {"target": range(25)}, []
    for piece in worker.ending_if_stuck(iter([chunk, chunk]), lines.append):
        passed += piece["target"]
        assert len(piece["target"]) <= worker.WATCHED_UPDATES
    assert passed == [*range(25)] * 2
    assert not ended.wait(0.4)
    for _ in worker.ending_if_stuck(iter([chunk]), lines.append):
        assert ended.wait(60)
    assert lines == ["worker 0 has been stuck for 0.3 s; try capture_exchange=false"]
