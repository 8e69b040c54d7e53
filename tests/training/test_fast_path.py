"""Each part of the fast path is used only where it builds and agrees, and its check leaves no trace."""

import logging
import pickle

import pytest
import torch
import toys

from cpcc import hardware
from cpcc.data.wording.cues import KnownCues
from cpcc.errors import CpccError
from cpcc.graphs import Recorder
from cpcc.training import checkpoint, fast_path, loop, sizing, update, workers
from cpcc.training.fast_path import FastPath

pytestmark = pytest.mark.integration


def weights(folder):
    return checkpoint.load_state(folder / "6")["weights"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """The weights of unchecked runs, by whether they repack their rows, as only the plain path does."""
    repacking, fixed = tmp_path_factory.mktemp("repacking"), tmp_path_factory.mktemp("fixed")
    toys.run(repacking)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(update, "repacked", lambda arrays: arrays)
        toys.run(fixed)
    return {True: weights(repacking), False: weights(fixed)}


def use_graphs(patch, record):
    patch.setattr(loop, "FastPath", lambda *_: FastPath(False, True, True))
    patch.setattr(fast_path, "Recorder", lambda: toys.Recorder(record))


def failing(*arguments, **options):
    raise RuntimeError("Python.h: No such file")


def with_stale_seed(function):
    seed = torch.initial_seed()
    return lambda: (torch.manual_seed(seed), function())


@pytest.mark.parametrize(
    ("compiled", "said"),
    [
        (lambda function: function, "using compiled layers"),
        (lambda function: failing, "On worker 0: RuntimeError: Python.h"),
        (
            lambda function: lambda *arguments: function(*arguments).roll(1, 1),
            "differs from the plain path's",
        ),
    ],
)
def test_compiled_layers_are_used_only_if_they_work(compiled, said, plain, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(torch, "compile", lambda function, **options: compiled(function))
    toys.run(tmp_path, compile=True)
    assert said in caplog.text and "training on 1 x CPU" in caplog.text
    assert checkpoint.load_progress(tmp_path / "6").compiled == ("Warning" not in caplog.text)
    torch.testing.assert_close(weights(tmp_path), plain["Warning" in caplog.text], atol=0, rtol=0)


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (lambda function: function, "using CUDA graphs"),
        (failing, "without CUDA graphs (cuda_graphs=false skips the check). On worker 0: RuntimeError"),
        (with_stale_seed, "differs from the plain path's"),
        (lambda function: (lambda: None) if function.__name__ == "_apply" else function, "by 100%"),
    ],
)
def test_graphs_are_used_only_if_they_work(record, said, plain, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    use_graphs(monkeypatch, record)
    toys.run(tmp_path)
    assert said in caplog.text
    torch.testing.assert_close(weights(tmp_path), plain["Warning" in caplog.text], atol=0, rtol=0)


def test_checking_a_resumed_run_keeps_its_optimisers(plain, tmp_path, monkeypatch):
    use_graphs(monkeypatch, lambda function: function)
    toys.run(tmp_path, stop_at=3)
    toys.run(tmp_path, resume=tmp_path / "3")
    torch.testing.assert_close(weights(tmp_path), plain[False], atol=0, rtol=0)


FAULTS_OF_RANK_1 = {
    None: "using CUDA graphs, a captured exchange",
    "add_micro_batch": "using the plain path",
    "_add_and_exchange": "using CUDA graphs",
}


def train_as_rank(rank, folder):
    """Once for each fault. Rank 1 also has the smaller memory, and no bfloat16."""
    torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    said = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop.log, "info", said.append)
        for broken in FAULTS_OF_RANK_1:
            use_graphs(patch, lambda f, broken=broken: failing() if rank and f.__name__ == broken else f)
            toys.run(folder / str(broken))
        patch.setattr(sizing, "_most_tokens", lambda *_: 48 if rank else 192)
        patch.setattr(hardware, "has_bfloat16", lambda _: not rank)
        toys.run(folder / "unequal", micro_batch_tokens=None, bfloat16=None)
    if workers.rank() == 0:
        (folder / "said").write_bytes(pickle.dumps(said))


def test_all_ranks_take_the_path_and_the_batches_that_suit_the_weakest(plain, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.start_processes(train_as_rank, (tmp_path,), 2, start_method="fork")
    paths = [line for line in pickle.loads((tmp_path / "said").read_bytes()) if line.startswith("using")]
    assert paths[:3] == list(FAULTS_OF_RANK_1.values())
    for name in (*FAULTS_OF_RANK_1, "unequal"):
        torch.testing.assert_close(
            weights(tmp_path / str(name)), plain[name == "add_micro_batch"], atol=5e-4, rtol=0
        )


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that has no GPU")
def test_a_worker_that_was_given_a_gpu_refuses_to_use_the_cpu():
    with pytest.raises(CpccError, match=r"cannot use the GPU of .* suits the card and its driver"):
        hardware.require_gpu()


@pytest.mark.gpu
@pytest.mark.parametrize(("optimizer", "compiled"), [("muon", True), ("adam", False)])
def test_the_gpu_path_agrees_with_the_plain_cpu_path(optimizer, compiled, tmp_path, caplog):
    settings = {"model_spec": toys.spec(latents=()), "dropout": 0, "steps": 12, "optimizer": optimizer}
    expected = toys.run(tmp_path / "cpu", **settings)
    fast = toys.run(
        tmp_path / "gpu", compile=compiled, bfloat16=None, device=hardware.best_device(), **settings
    )
    assert fast.curve("train/loss") == pytest.approx(expected.curve("train/loss"), rel=0.01)
    assert "Warning" not in caplog.text


@pytest.mark.gpu
def test_training_goes_on_after_a_capture_has_failed(tmp_path, monkeypatch, caplog):
    backward = torch.autograd.backward
    # Waiting for the GPU is forbidden while a graph is recorded.
    monkeypatch.setattr(
        torch.autograd, "backward", lambda *given: (backward(*given), torch.cuda.synchronize())
    )
    host = toys.run(tmp_path, device=hardware.best_device())
    assert "without CUDA graphs" in caplog.text and len(host.curve("train/loss")) == 6


@pytest.mark.gpu
def test_an_earlier_graph_still_follows_the_seed_after_a_capture_has_failed():
    recorder, drawn = Recorder(), torch.zeros(8, device="cuda")
    recorder.warm_up(drawn.uniform_)
    replay = recorder.record(drawn.uniform_)
    with pytest.raises(RuntimeError):
        recorder.record(torch.cuda.synchronize)
    draws = []
    for seed in (1, 2, 1):
        torch.manual_seed(seed)
        replay()
        draws.append(drawn.tolist())
    assert draws[0] == draws[2] != draws[1]


@pytest.mark.parametrize(
    ("has_cues", "bfloat16", "compiled"), [(False, False, True), (True, True, True), (True, False, False)]
)
def test_a_long_run_is_compiled_unless_it_can_repack_rows_with_cues(has_cues, bfloat16, compiled):
    cues = KnownCues(common_words={}, address={}, pronouns={}) if has_cues else None
    model, stage = toys.random_model("cpcc", cues=cues), toys.stage_with(steps=10**9, bfloat16=bfloat16)
    assert sizing.starting_progress(stage, model, None).compiled == compiled
    assert not sizing.starting_progress(toys.stage_with(bfloat16=bfloat16), model, None).compiled
