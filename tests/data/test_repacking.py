from collections import Counter

import numpy as np
import pytest
import torch
import toys

from cpcc.data.vocabulary import END
from cpcc.examples.contexts import collate, with_reference_history
from cpcc.examples.repacking import repacked
from cpcc.model.streams import to_batch
from cpcc.model.transformer import Draw
from cpcc.systems import SYSTEMS
from cpcc.training.objective import Objective

MESSAGES = with_reference_history(toys.dialogues("train"))[:60]


def loosely_packed(spec, messages):
    """Rows of one to five examples, and an empty one."""
    examples = [toys.examples(spec).to_learn(message) for message in messages]
    rows = [examples[start : start + 1 + start % 5] for start in range(0, len(examples), 6)]
    return {name: np.concatenate([array, 0 * array[:1]]) for name, array in collate(rows).items()}


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("count", [1, 60])
def test_repacking_leaves_the_loss_and_its_gradient_as_they_are(system, count):
    model, found = toys.random_model(system), []
    batch = loosely_packed(model.spec, MESSAGES[:count])
    for arrays in batch, repacked(batch):
        model.zero_grad()
        sums = Objective(model, 0.1, False).backward(to_batch(arrays, model.device), Draw.POSTERIOR_MEAN)
        found.append([sums, *(p.grad for p in model.parameters())])
    torch.testing.assert_close(*found, atol=2e-4, rtol=1e-3)


def test_repacked_rows_are_nearly_full():
    batch = loosely_packed(toys.random_model("cpcc").spec, MESSAGES)
    for side in "source", "target":
        before, after = batch[side], repacked(batch)[side]
        assert Counter(after[after > 0]) == Counter(before[before > 0])
        assert (after > 0).mean() > 0.9 > 0.7 > (before > 0).mean()


def test_full_rows_stay_and_long_examples_are_not_crowded_into_wider_rows():
    example = {"source": np.array([9] * 19 + [END]), "target": np.array([9] * 19 + [END])}
    full = collate([[example] * 2] * 10)
    assert repacked(full) is full
    assert repacked(collate([[example] * 2] * 10, {"source": 50, "target": 50}))["source"].shape[1] <= 60


def test_padding_may_run_past_the_last_position():
    model = toys.random_model("cpcc")
    example = toys.examples(model.spec).to_learn(MESSAGES[3])
    widths = {name: len(values) for name, values in example.items()}
    wide = widths | {"source_history": len(model.positions.table) + 9}
    found = [model.encode(to_batch(collate([[example]], each), model.device)) for each in (widths, wide)]
    torch.testing.assert_close(*(memory.recalled["latents"] for memory in found))
