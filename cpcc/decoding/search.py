"""Batched beam search. Each sentence's result is the same whatever shares its batch."""

import itertools
import math
from typing import NamedTuple

import torch
from torch import Tensor

from cpcc.config import SearchConfig
from cpcc.data.vocabulary import END, PAD
from cpcc.model.streams import Batch
from cpcc.model.transformer import Draw, Transformer


class Hypothesis(NamedTuple):
    score: float
    """The log-probability, END included, over the length penalty."""
    tokens: list[int]


@torch.inference_mode()
def beam_search(
    model: Transformer, batch: Batch, banned: Tensor, config: SearchConfig, count: int = 1
) -> list[list[Hypothesis]]:
    """The best `count` translations of each row, which holds one example. No `banned` token is ever written.

    The best comes first, and does not depend on `count`.
    """
    beams = config.beam_size
    memory = model.encode(batch, Draw.PRIOR_MEAN if config.sample_seed is None else Draw.PRIOR)
    limits = 3 * (batch["source"] != PAD).sum(1) + 10
    penalties = ((5 + torch.arange(int(limits.max()) + 1, device=model.device)) / 6) ** config.length_penalty
    results: list[list[Hypothesis]] = [[] for _ in range(len(limits))]

    # These have a row for each sentence that is still being searched.
    sentences = torch.arange(len(limits), device=model.device)
    prefixes = batch["language"].long()[:, None].expand(-1, beams, 1)
    scores = torch.full((len(limits), beams), -math.inf, device=model.device)
    best = torch.full((len(limits), count), -math.inf, device=model.device)
    scores[:, 0] = 0
    cache = None

    for length in itertools.count(1):
        logits, cache = model.step(prefixes[..., -1], memory, cache)
        totals = logits.log_softmax(-1).index_fill_(2, banned, -math.inf).add_(scores[..., None])
        ended = totals[..., END].clone()
        totals[..., END] = -math.inf
        scores, choices = totals.flatten(1).topk(beams)

        # Ending has to earn a place in the beam like any other token, or long sentences would be cut short.
        may_end = ((ended >= scores[:, -1:]) & (length > 1)) | (limits[:, None] == length)
        ended = (ended / penalties[length]).where(may_end, -math.inf)
        best = torch.cat([best, ended], 1).topk(count).values
        for row, beam in ((ended >= best[:, -1:]) & may_end).nonzero().tolist():
            tokens = prefixes[row, beam, 1:].tolist()
            results[sentences[row]].append(Hypothesis(float(ended[row, beam]), tokens))

        rows = ((scores[:, 0] / penalties[limits] > best[:, -1]) & (length < limits)).nonzero().flatten()
        if not len(rows):
            break
        if len(rows) < len(sentences):
            memory = memory.select(rows)
            sentences, limits, best, scores, choices = (
                x[rows] for x in (sentences, limits, best, scores, choices)
            )
        parents = (rows[:, None] * beams + choices // logits.shape[2]).flatten()
        cache = cache.index_select(1, parents)
        prefixes = prefixes.flatten(0, 1)[parents].view(len(rows), beams, -1)
        prefixes = torch.cat([prefixes, choices[..., None] % logits.shape[2]], 2)
    return [
        sorted(found, key=lambda hypothesis: -hypothesis.score)[:count] or [Hypothesis(-math.inf, [])]
        for found in results
    ]
