import json
import shutil
from collections import defaultdict

import pytest
import torch
import toys

from cpcc.data import sample
from cpcc.decoding.translator import Translator
from cpcc.errors import CpccError
from cpcc.model.folder import load_model
from cpcc.training import checkpoint, loop, update

pytestmark = pytest.mark.integration


def weights(folder):
    return checkpoint.load_state(folder)["weights"]


@pytest.mark.parametrize("optimizer", ["muon", "adam"])
def test_a_resumed_run_ends_with_the_very_weights_of_an_unbroken_one(optimizer, tmp_path):
    settings = {"optimizer": optimizer, "validate_steps": 2}
    toys.run(tmp_path / "unbroken", **settings)
    toys.run(tmp_path / "broken", stop_at=3, **settings)
    assert not (tmp_path / "broken" / "6").exists()
    toys.run(tmp_path / "broken", resume=tmp_path / "broken" / "3", **settings)
    unbroken, resumed = tmp_path / "unbroken" / "6", tmp_path / "broken" / "6"
    torch.testing.assert_close(weights(resumed), weights(unbroken), atol=0, rtol=0)
    assert checkpoint.load_progress(resumed).best == checkpoint.load_progress(unbroken).best


def test_the_best_validation_is_kept_and_patience_ends_the_run(tmp_path, monkeypatch):
    scores = iter([1.0, 3.0, 2.0, 3.0, 9.0])
    monkeypatch.setattr(loop, "validate", lambda *_: dict.fromkeys(("bleu", "score"), next(scores)))
    host = toys.run(tmp_path, validate_steps=1, patience=2)
    assert host.curve("dev/bleu") == [1, 3, 2, 3]
    assert checkpoint.load_progress(tmp_path / "4").finished
    best, _ = load_model(tmp_path / "4" / checkpoint.BEST_MODEL)
    torch.testing.assert_close(best.state_dict(), weights(tmp_path / "2"), atol=0, rtol=0)


def test_a_gradient_that_is_not_finite_leaves_the_last_good_checkpoint(tmp_path, monkeypatch):
    step = torch.optim.AdamW.step

    def spoiling(optimizer):
        parameter = optimizer.param_groups[0]["params"][0]
        if optimizer.state[parameter].get("step") == 2:
            parameter.grad.fill_(torch.nan)
        step(optimizer)

    monkeypatch.setattr(torch.optim.AdamW, "step", spoiling)
    with pytest.raises(CpccError, match="no longer finite at step 3"):
        toys.run(tmp_path, checkpoint_steps=1)
    assert sorted(folder.name for folder in tmp_path.iterdir()) == ["1", "2"]


def test_micro_batches_add_up_to_the_whole_update(tmp_path):
    curves = [
        toys.run(tmp_path / str(tokens), toys.spec("doc-transformer"), dropout=0, micro_batch_tokens=tokens)
        for tokens in (192, 48, 144)
    ]
    for host in curves[1:]:
        assert host.curve("train/loss") == pytest.approx(curves[0].curve("train/loss"), rel=1e-5)


@pytest.mark.skipif(not shutil.which("g++"), reason="there is no C++ compiler")
def test_compiled_and_eager_training_agree(tmp_path, monkeypatch):
    monkeypatch.setattr(update, "repacked", lambda arrays: arrays)  # So that dropout hits the same places.
    before = torch._dynamo.utils.counters["stats"]["unique_graphs"]
    eager, compiled = (
        toys.run(tmp_path / str(on), toys.spec("transformer"), compile=on) for on in (False, True)
    )
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] == before + 2
    assert checkpoint.load_progress(tmp_path / "True" / "6").compiled
    assert compiled.curve("train/loss") == pytest.approx(eager.curve("train/loss"), rel=1e-4)


def test_cpcc_learns_the_turns_that_only_the_history_settles(trained):
    """The sample balances the alternatives, so without the history half are right at best."""
    lines = Translator.load([trained]).translate_online(toys.dialogues("test"))
    right = defaultdict(list)
    for line, row in zip(lines, sample.files().test.read_text(encoding="utf-8").splitlines(), strict=True):
        if choice := json.loads(row).get("needs_history"):
            words = {word.strip(".,!?") for word in line.split()}
            right[choice["kind"]].append(choice["right"] in words and not words & set(choice["wrong"]))
    shares = {kind: sum(found) / len(found) for kind, found in right.items()}
    # Copying a term takes a model this small several times as many updates.
    assert min(shares["formality"], shares["pronoun"]) > 0.85, shares
