"""One step of beam search, on tensors that keep their shapes and places."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from cpcc.config import SearchConfig
from cpcc.data.vocabulary import END, PAD
from cpcc.decoding.decoder import Decoder
from cpcc.model.streams import Batch

LENGTH_RATIO, LENGTH_MARGIN = 3, 10
"""A translation has at most this many tokens for each of the source's, and this many more."""
BLOCK = 128
"""Tokens that `best_continuations` rules out together."""


class Hypothesis(NamedTuple):
    score: float
    """The log-probability, END included, over the length penalty."""
    tokens: list[int]


def best_continuations(scores: Tensor, steps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The totals, parents and tokens [R, beams] of the best sums of `scores` and `steps` [R, beams, V].

    They lie in the blocks with the highest maxima, and `amax` is many times faster than `topk`.
    """
    beams, size = steps.shape[1:]
    whole = (size - 1) // BLOCK
    body, tail = steps.split([whole * BLOCK, size - whole * BLOCK], 2)
    maxima = torch.cat([body.unflatten(2, (whole, BLOCK)).amax(3), tail.amax(2, keepdim=True)], 2)
    blocks = (maxima + scores[..., None]).flatten(1).topk(beams).indices
    parents = blocks // (whole + 1)
    tokens = (blocks % (whole + 1) * BLOCK)[..., None] + torch.arange(BLOCK, device=steps.device)
    beyond, tokens = tokens >= size, tokens.clamp(max=size - 1)
    found = steps.flatten(1).gather(1, (parents[..., None] * size + tokens).flatten(1)).view_as(tokens)
    totals = found.masked_fill_(beyond, -math.inf) + scores.gather(1, parents)[..., None]
    totals, chosen = totals.flatten(1).topk(beams)
    return totals, parents.gather(1, chosen // BLOCK), tokens.flatten(1).gather(1, chosen)


class Beams:
    """The search of a batch. Advancing a row that is no longer `alive` leaves its result as it is."""

    def __init__(
        self, decoder: Decoder, batch: Batch, banned: Tensor, config: SearchConfig, count: int
    ) -> None:
        self.decoder, self._banned = decoder, banned
        (rows, width), device = batch["source"].shape, batch["source"].device
        self.max_steps = LENGTH_RATIO * width + LENGTH_MARGIN
        self._penalties = ((5 + torch.arange(self.max_steps + 1, device=device)) / 6) ** config.length_penalty

        self.alive = torch.ones(rows, dtype=torch.bool, device=device)
        self._limits = LENGTH_RATIO * (batch["source"] != PAD).sum(1, keepdim=True) + LENGTH_MARGIN
        self._lengths = torch.zeros_like(self._limits)
        self._latest = batch["language"].long().repeat(1, config.beam_size)
        self._scores = torch.full((rows, config.beam_size), -math.inf, device=device)
        self._scores[:, 0] = 0
        self._prefixes = torch.full((rows, config.beam_size, self.max_steps), END, device=device)
        self._best_scores = torch.full((rows, count), -math.inf, device=device)
        self._best = torch.full((rows, count, self.max_steps), END, device=device)

    def tensors(self) -> list[Tensor]:
        own = [self.alive, self._limits, self._lengths, self._latest, self._scores, self._prefixes]
        return [*own, self._best_scores, self._best, *self.decoder.tensors()]

    def advance(self) -> None:
        steps = self.decoder.step(self._latest).index_fill_(2, self._banned, -math.inf)
        ended = self._scores + steps[..., END]
        steps[..., END].fill_(-math.inf)
        scores, parents, tokens = best_continuations(self._scores, steps)
        places = self._lengths[..., None].repeat(1, tokens.shape[1], 1)
        lengths = self._lengths.add_(1)

        # Ending has to earn a place in the beam like any other token, or long sentences would be cut short.
        may_end = ((ended >= scores[:, -1:]) & (lengths > 1)) | (lengths == self._limits)
        ended = (ended / self._penalties[lengths]).masked_fill_(~may_end, -math.inf)
        best_scores, chosen = torch.cat([self._best_scores, ended], 1).topk(self._best.shape[1])
        self._best_scores.copy_(best_scores)
        self._best.copy_(torch.cat([self._best, self._prefixes], 1).take_along_dim(chosen[..., None], 1))

        hopeful = scores[:, :1] / self._penalties[self._limits] > best_scores[:, -1:]
        self.alive.copy_((hopeful & (lengths < self._limits))[:, 0])
        self._scores.copy_(scores.masked_fill_(~self.alive[:, None], -math.inf))
        self._latest.copy_(tokens)
        prefixes = self._prefixes.take_along_dim(parents[..., None], 1)
        self._prefixes.copy_(prefixes.scatter_(2, places, tokens[..., None]))
        self.decoder.reorder(parents)

    def results(self, rows: Tensor | slice) -> list[list[Hypothesis]]:
        """Best first. A row in which nothing could be written has one empty hypothesis."""
        return [
            [Hypothesis(s, t[: t.index(END)]) for s, t in zip(scores, tokens, strict=True) if s > -math.inf]
            or [Hypothesis(-math.inf, [])]
            for scores, tokens in zip(
                self._best_scores[rows].tolist(), self._best[rows].tolist(), strict=True
            )
        ]
