"""LoRA, and running layers again in the backward pass."""

import gc
import shutil
import time

import pytest
import torch
import toys

from cpcc.examples.contexts import collate, with_reference_history
from cpcc.model.folder import load_model, save_model
from cpcc.model.streams import to_batch
from cpcc.spec import Variant
from cpcc.systems import SYSTEMS
from cpcc.training import adapters, checkpoint, fast_path, loop, update
from cpcc.training.objective import Objective

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    save_model(toys.random_model("transformer"), toys.vocabulary(), folder)
    return folder


def run(folder, start, spec=None, **settings):
    return toys.run(folder, spec, train_size=4, init=start, **{"lora_rank": 2} | settings)


def saved(folder, step=6):
    return load_model(folder / str(step) / checkpoint.BEST_MODEL)[0].state_dict()


def batch_for(model):
    messages = with_reference_history(toys.dialogues("dev")[:1])[2:4]
    return to_batch(collate([[*map(toys.examples(model.spec).to_learn, messages)]]), toys.CPU)


@pytest.mark.parametrize(("system", "tied"), [*((system, True) for system in SYSTEMS), ("cpcc", False)])
def test_adapters_get_the_gradients_that_the_merged_model_implies(system, tied):
    model, merged = (toys.random_model(system, variant=Variant(tied_output=tied)) for _ in range(2))
    adapters.adapt(model, 2, 300)
    with torch.no_grad():
        for weight in adapters.unfrozen(model).values():
            weight += torch.randn_like(weight) / 30
    merged.load_state_dict(adapters.merged_weights(model, adapters.unfrozen(model)))
    sums = []
    for each in (model, merged):
        torch.manual_seed(0)
        sums.append(Objective(each, 0.1, False).backward(batch_for(each)))
    torch.testing.assert_close(*sums, atol=1e-3, rtol=1e-4)

    for name, module in model.named_modules():
        if isinstance(module, adapters.Adapter):
            whole = merged.get_submodule(name).weight.grad
            if isinstance(module, adapters.LowRank):
                found, expected = module.up.grad, module.scale * whole @ module.down.T
            else:
                found, expected = module.learnt_rows.grad, whole[:300]
            assert module.weight.grad is None and expected.any()
            torch.testing.assert_close(found, expected, atol=2e-3, rtol=1e-3)


def test_the_saved_model_is_the_validated_one_and_its_changes_have_the_rank(start, tmp_path, monkeypatch):
    validated = []

    def validate(model, *_):
        validated.append({name: weight.clone() for name, weight in model.state_dict().items()})
        return dict.fromkeys(("bleu", "score"), -abs(len(validated) - 2))

    monkeypatch.setattr(loop, "validate", validate)
    run(tmp_path, start, validate_steps=2, learning_rate=0.02)
    before, after = load_model(start)[0].state_dict(), saved(tmp_path)
    torch.testing.assert_close(after, validated[1])
    changes = {name: after[name] - weight for name, weight in before.items()}
    reserved = toys.vocabulary().reserved_tokens
    assert changes["words.weight"][:reserved].any(1).all() and not changes["words.weight"][reserved:].any()
    for name, change in changes.items():
        if name.startswith(("encoder.", "decoder.")):
            assert torch.linalg.matrix_rank(change, atol=1e-5) == 2 if change.ndim == 2 else not change.any()
    assert "words.weight" not in checkpoint.load_state(tmp_path / "6")["weights"]


@pytest.mark.parametrize("optimizer", ["muon", "adam"])
def test_a_resumed_run_keeps_its_best_adapters_and_validating_changes_nothing(
    optimizer, start, tmp_path, monkeypatch
):
    scores = iter([0, *(2, 1, 0) * 2])
    monkeypatch.setattr(loop, "validate", lambda *_: dict.fromkeys(("bleu", "score"), next(scores)))
    run(tmp_path / "unvalidated", start, optimizer=optimizer)
    settings = {"optimizer": optimizer, "validate_steps": 2}
    run(tmp_path / "unbroken", start, **settings)
    run(tmp_path / "broken", start, stop_at=3, **settings)
    run(tmp_path / "broken", start, resume=tmp_path / "broken" / "3", **settings)
    torch.testing.assert_close(saved(tmp_path / "broken"), saved(tmp_path / "unbroken", 2), atol=0, rtol=0)
    last = [checkpoint.load_state(tmp_path / name / "6")["weights"] for name in ("broken", "unvalidated")]
    torch.testing.assert_close(*last, atol=0, rtol=0)


def test_the_loop_holds_the_frozen_weights_once_even_just_after_a_checkpoint(tmp_path, monkeypatch):
    size = toys.SPECK.model_copy(update={"feed_forward": 37})
    save_model(toys.random_model("transformer", size=size), toys.vocabulary(), tmp_path / "start")
    copies = []

    def report(host, step, metrics):
        gc.collect()
        tensors = [each for each in gc.get_objects() if type(each) in (torch.Tensor, torch.nn.Parameter)]
        copies.append(len({tensor.data_ptr() for tensor in tensors if tensor.shape == (37, size.width)}))

    monkeypatch.setattr(toys.LocalHost, "report", report)
    monkeypatch.setattr(toys.LocalHost, "keep", lambda *_: time.sleep(0.5))
    run(tmp_path, tmp_path / "start", toys.spec("transformer", size=size), steps=2, checkpoint_steps=1)
    assert copies == [2 * size.layers] * 3


@pytest.mark.parametrize("rank", [None, 2])
def test_recomputing_and_replaying_change_no_weight(rank, start, tmp_path, monkeypatch):
    monkeypatch.setattr(update, "repacked", lambda arrays: arrays)  # Graphs keep the rows as they are.
    run(tmp_path / "plain", start, lora_rank=rank)
    monkeypatch.setattr(loop, "FastPath", lambda *_: fast_path.FastPath(False, True, True))
    monkeypatch.setattr(fast_path, "Recorder", lambda: toys.Recorder(lambda function: function))
    run(tmp_path / "again", start, lora_rank=rank, recompute=True)
    torch.testing.assert_close(saved(tmp_path / "again"), saved(tmp_path / "plain"), atol=1e-6, rtol=0)


def test_recomputing_keeps_far_fewer_activations(start, tmp_path):
    def bytes_kept(recompute):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.nbytes) or x, lambda x: x):
            run(tmp_path / str(recompute), start, toys.spec("transformer"), steps=1, recompute=recompute)
        return sum(sizes)

    assert bytes_kept(True) < bytes_kept(False) / 3


@pytest.mark.skipif(not shutil.which("g++"), reason="there is no C++ compiler")
@pytest.mark.slow
def test_compiled_adapters_that_are_recomputed_agree_with_eager_ones(start, tmp_path):
    eager, compiled = (
        run(tmp_path / str(on), start, toys.spec("transformer"), compile=on, recompute=on)
        for on in (False, True)
    )
    assert checkpoint.load_progress(tmp_path / "True" / "6").compiled
    assert compiled.curve("train/loss") == pytest.approx(eager.curve("train/loss"), rel=1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize("compile", [False, True])
def test_on_a_gpu_adapters_are_recomputed_in_cuda_graphs(compile, start, tmp_path, caplog):
    settings = {"device": torch.device("cuda", 0), "compile": compile}
    plain = run(tmp_path / "plain", start, cuda_graphs=False, **settings)
    fast = run(tmp_path / "fast", start, recompute=True, **settings)
    assert "Warning" not in caplog.text
    assert fast.curve("train/loss") == pytest.approx(plain.curve("train/loss"), rel=1e-3)
