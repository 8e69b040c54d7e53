import pytest
import toys

from cpcc.config import Config, FinetuneConfig
from cpcc.data.dialogues import in_file_order
from cpcc.schedule import fit, target_tokens

PAIR_TOKENS = 2 * 25


@pytest.mark.parametrize("kind", ["pretrain", "finetune"])
@pytest.mark.parametrize("pairs", [2_000, 20_000, 400_000, 45_000_000])
def test_any_corpus_is_read_a_few_times_in_enough_updates(kind, pairs):
    stage = fit(getattr(Config(), kind), kind, pairs * PAIR_TOKENS)
    assert 2 < stage.steps * stage.batch_tokens / (pairs * PAIR_TOKENS) < 16
    assert 200 < stage.steps < 200_000
    assert stage.warmup_steps <= stage.steps / 10 and 2 <= stage.steps / stage.validate_steps < 50


def test_what_is_given_stays_and_the_rest_follows_it():
    free = fit(FinetuneConfig(), "finetune", 4e5)
    assert (free.steps, free.batch_tokens, free.learning_rate) == (490, 4096, 5e-4)
    assert fit(FinetuneConfig(batch_tokens=1024), "finetune", 4e5).steps == 1950
    short = fit(FinetuneConfig(steps=20, kl_steps=7), "finetune", 4e5)
    assert (short.steps, short.warmup_steps, short.validate_steps, short.kl_steps) == (20, 2, 10, 7)


def test_tokens_are_estimated_for_the_directions_that_are_learnt():
    turns = in_file_order(toys.dialogues("dev"))
    real = sum(len(tokens) + 1 for tokens in toys.vocabulary().encode([turn.reference for turn in turns]))
    typed = target_tokens(turns, ["en-de", "de-en"], mirror=False)
    assert typed == pytest.approx(real, rel=0.3)
    assert target_tokens(turns, ["en-de", "de-en"], mirror=True) == pytest.approx(2 * typed, rel=0.1)
    assert target_tokens(turns, ["en-de"], mirror=True) == pytest.approx(typed, rel=0.1)
