from collections import Counter

import numpy as np
import pytest
import torch
import toys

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
