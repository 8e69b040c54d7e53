import numpy as np
import pytest
from scipy import stats

from cpcc.evaluation.significance import contrast, mean_statistics, paired_mean_test, ratio


def test_a_ratio_of_sums_agrees_with_scipys_paired_bootstrap():
    random = np.random.default_rng(0)
    tokens = random.integers(20, 400, 80)
    true = tokens * random.normal(2, 0.5, 80)
    shuffled = true + tokens * random.normal(0.015, 0.1, 80)
    expected = stats.bootstrap(
        (shuffled, true, tokens),
        lambda a, b, size, axis: (a - b).sum(axis) / size.sum(axis),
        paired=True,
        method="percentile",
        rng=random,
    )
    found = paired_mean_test(shuffled, true, tokens)
    assert found.mean == pytest.approx((shuffled.sum() - true.sum()) / tokens.sum())
    assert found.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.002)
    assert found.p == pytest.approx((expected.bootstrap_distribution <= 0).mean(), abs=0.015)
    assert found == paired_mean_test(shuffled, true, tokens)


def test_three_wins_and_ties_otherwise_give_the_chance_of_drawing_no_win():
    assert paired_mean_test([1] * 3 + [0] * 47, [0] * 50).p == pytest.approx((47 / 50) ** 50, abs=0.006)


def test_equal_systems_do_not_differ():
    values = np.random.default_rng(0).random(50)
    assert contrast(dict.fromkeys("ab", mean_statistics([values])), ratio, ["a"])["a"]["p"] == 1


def test_a_few_items_cannot_be_significant():
    assert paired_mean_test([1, 2, 3], [0, 0, 0]).p == stats.binomtest(3, 3, alternative="greater").pvalue


def test_seeds_alone_give_students_interval():
    seeds = np.array([54.0, 54.4, 54.9, 54.1])
    found = contrast({"a": mean_statistics(np.tile(seeds[:, None], 20))}, ratio)["a"]
    assert (found["mean"], found["spread"]) == pytest.approx((54.35, stats.tstd(seeds)))
    expected = stats.t.interval(0.95, 3, seeds.mean(), stats.sem(seeds))
    assert found["interval"] == pytest.approx(expected, abs=0.04)


def test_a_gain_within_seed_noise_is_significant_only_for_single_runs():
    items = np.random.default_rng(0).normal(0, 10, 100)

    def p(ours, theirs):
        seeds = {"ours": ours, "theirs": theirs}
        systems = {name: mean_statistics(np.add.outer(means, items)) for name, means in seeds.items()}
        return contrast(systems, ratio, ["ours"])["ours"]["p"]

    assert p([54.6], [54.4]) < 0.01
    assert p([54.2, 54.6, 55.0], [54.0, 54.4, 54.8]) > 0.2
    assert p([59.2, 59.6, 60.0], [54.0, 54.4, 54.8]) < 0.01


@pytest.mark.parametrize(("lower_is_better", "rival", "wins"), [(False, "high", False), (True, "low", True)])
def test_ours_meets_the_best_of_the_others(lower_is_better, rival, wins):
    means = {"ours": 1, "ours too": 9, "low": 2, "high": 3, "reference": 8}
    systems = {name: mean_statistics([[mean] * 20]) for name, mean in means.items()}
    found = contrast(systems, ratio, ["ours", "ours too"], lower_is_better, bystanders=["reference"])
    assert (found["ours"]["against"], found["ours"]["p"] < 0.01) == (rival, wins)
    assert found["high"]["p"] is None
