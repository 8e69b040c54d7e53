"""Several systems on one test set (Tables 2, 3, 4 and 6)."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from cpcc.data.dialogues import Dialogue, in_file_order
from cpcc.errors import CpccError
from cpcc.evaluation.coherence import WordVectors, coherence
from cpcc.evaluation.scores import Scorable, check_length, scorable
from cpcc.evaluation.significance import contrast, ratio

OUR_SYSTEMS = ("cpcc", "cpcc-paper")

Systems = Mapping[str, Sequence[Sequence[str]]]
"""For each system, its translations from each seed, in file order."""


def compare(
    dialogues: Sequence[Dialogue],
    systems: Systems,
    ours: Collection[str] = OUR_SYSTEMS,
    vectors: Mapping[str, WordVectors] | None = None,
    with_ter: bool = True,
) -> dict[str, dict[str, Any]]:
    """`scores` and, given word vectors, `coherence`: plain data for JSON or for `dashboards.tables`.

    Both are keyed by direction, so the results for several test sets merge with `|`.
    `scores[direction]["systems"][name]` has a `significance.Result` for `bleu` and perhaps `ter`.
    """
    turns = in_file_order(dialogues)
    for name, seeds in systems.items():
        for hypotheses in seeds:
            check_length(hypotheses, turns, name)
    similarities = {} if vectors is None else coherence(dialogues, systems, vectors, ours)
    scores = {
        direction: _scores(test, systems, ours, with_ter) for direction, test in scorable(turns).items()
    }
    return {"scores": scores, "coherence": similarities}


def our_systems(named: Sequence[str] | None, systems: Collection[str]) -> Sequence[str]:
    """The systems to test against the rest: those that `--ours` named, or else `OUR_SYSTEMS`."""
    for name in named or ():
        if name not in systems:
            raise CpccError(f"--ours {name}: no such system; choose from {', '.join(systems)}")
    if not named and len(systems) > 1 and set(systems).isdisjoint(OUR_SYSTEMS):
        logging.getLogger(__name__).warning("No system is tested for significance. Name one with --ours.")
    return named or OUR_SYSTEMS


def _scores(test: Scorable, systems: Systems, ours: Collection[str], with_ter: bool) -> dict[str, Any]:
    def ngrams(hypothesis: str, references: tuple[str, ...]) -> list[float]:
        found = test.metrics.bleu.corpus_score([hypothesis], [[reference] for reference in references])
        return [found.sys_len, found.ref_len, *found.counts, *found.totals]

    def edits(hypothesis: str, references: tuple[str, ...]) -> list[float]:
        found = test.metrics.ter.corpus_score([hypothesis], [[reference] for reference in references])
        return [100 * found.num_edits, found.ref_length]

    def counts(count: Callable[[str, tuple[str, ...]], list[float]]) -> dict[str, np.ndarray]:
        once = cache(count)  # TER is slow, and systems agree on many lines.
        return {
            name: np.array([list(map(once, test.pick(lines), test.references)) for lines in seeds])
            for name, seeds in systems.items()
        }

    results = {"bleu": contrast(counts(ngrams), bleu_of_totals, ours)}
    if with_ter:
        results["ter"] = contrast(counts(edits), ratio, ours, lower_is_better=True)
    # A signature counts the references of the last call, which saw one turn. sacreBLEU writes -1 as `var`.
    sizes = set(map(len, test.references))
    test.metrics.bleu.num_refs = test.metrics.ter.num_refs = max(sizes) if len(sizes) == 1 else -1
    return {
        "systems": {name: {metric: results[metric][name] for metric in results} for name in systems},
        "signatures": {metric: getattr(test.metrics, metric).get_signature().format() for metric in results},
        "utterances": len(test.places),
    }


def bleu_of_totals(totals: np.ndarray) -> np.ndarray:
    """sacreBLEU's BLEU over arrays of (length, reference length, 4 matches, 4 n-gram counts)."""
    length, reference_length, matches, ngrams = (
        totals[..., 0],
        totals[..., 1],
        totals[..., 2:6],
        totals[..., 6:],
    )
    # Its `exp` smoothing: the k-th order without a match counts 1 / 2^k.
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.log(smoothed / np.maximum(ngrams, 1)).mean(-1)
    brevity = np.minimum(0, 1 - reference_length / np.maximum(length, 1))
    return 100 * np.exp(precision + brevity) * (matches.any(-1) & ngrams.all(-1))
