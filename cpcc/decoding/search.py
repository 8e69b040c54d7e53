"""Batched beam search. On a CPU, each sentence's result is the same whatever shares its batch."""

import threading
from collections.abc import Callable, Sequence

import torch
from torch.nn import functional

from cpcc.config import SearchConfig
from cpcc.decoding.beams import Beams, Hypothesis
from cpcc.decoding.decoder import Decoder
from cpcc.decoding.precision import fastest_dtype, reduced
from cpcc.graphs import graphed
from cpcc.model.streams import Batch
from cpcc.model.transformer import Draw, Transformer

CACHE_STEPS = 8
"""On a CPU, the cache grows by this many steps at a time."""
UNCHECKED_STEPS = 4
"""On a GPU, steps between two looks at whether the search is over."""
GRAPH_BYTES = 2**31
"""The oldest CUDA graphs are dropped when their tensors take more than this."""
_GRAPHS_IN_USE = threading.Lock()
"""One for all models, since a process can capture only one graph at a time."""


class BeamSearch:
    """No `banned` token is ever written. The model's weights must not change while this is in use."""

    def __init__(self, model: Transformer, banned: Sequence[int], config: SearchConfig) -> None:
        self._config = config
        self._dtype = fastest_dtype(model) if config.reduced_precision else torch.float32
        self._model = reduced(model, self._dtype)
        self._banned = torch.tensor(banned, device=model.device)
        self._graphs: dict[tuple[int, ...], tuple[Beams, Callable[[], None]]] = {}

    def __call__(self, batch: Batch, count: int = 1) -> list[list[Hypothesis]]:
        """The best `count` translations of each row, which holds one example.

        The best comes first, and does not depend on `count`.
        """
        device = self._model.device.type
        with torch.autocast(device, torch.bfloat16, self._dtype == torch.bfloat16, cache_enabled=False):
            return self.replaying(batch, count) if device == "cuda" else self.shrinking(batch, count)

    @torch.inference_mode()
    def shrinking(self, batch: Batch, count: int) -> list[list[Hypothesis]]:
        """A CPU's time goes into arithmetic, so a sentence leaves the batch as soon as it is finished."""
        beams = self._start(batch, count)
        sentences = torch.arange(len(beams.alive))
        results: dict[int, list[Hypothesis]] = {}
        for step in range(beams.max_steps):
            if step % CACHE_STEPS == 0:
                beams.decoder.extend(CACHE_STEPS)
            beams.advance()
            left = int(beams.alive.sum())
            if left == len(sentences):
                continue
            done = (~beams.alive).nonzero()[:, 0]
            results.update(zip(sentences[done].tolist(), beams.results(done), strict=True))
            if not left:
                break
            # The last rows fill the gaps, so that the others stay where they are.
            gaps, last = done[done < left], left + beams.alive[left:].nonzero()[:, 0]
            for tensor in (sentences, *beams.tensors()):
                tensor[gaps] = tensor[last]
                tensor.set_(tensor[:left])  # type: ignore[call-overload]
        return [results[sentence] for sentence in range(len(results))]

    # In inference mode, a capture would leave CUDA's generator unusable for training's graphs.
    @torch.no_grad()
    def replaying(self, batch: Batch, count: int) -> list[list[Hypothesis]]:
        """A GPU's time goes into launches, so batches are padded to a few shapes, each with a CUDA graph."""
        padded = self._padded(batch)
        shape = (*padded["source"].shape, count)
        with _GRAPHS_IN_USE:
            fresh = self._start(padded, count)
            fresh.decoder.extend(fresh.max_steps)
            if shape not in self._graphs:
                self._graphs[shape] = fresh, graphed([fresh.advance])[0]
            beams, advance = self._graphs.pop(shape)
            for place, value in zip(beams.tensors(), fresh.tensors(), strict=True):
                place.copy_(value)
            while sum(t.nbytes for kept, _ in self._graphs.values() for t in kept.tensors()) > GRAPH_BYTES:
                del self._graphs[next(iter(self._graphs))]
            self._graphs[shape] = beams, advance
            for step in range(1, beams.max_steps + 1):
                advance()
                if step % UNCHECKED_STEPS == 0 and not beams.alive.any():
                    break
            return beams.results(slice(len(batch["source"])))

    def _start(self, batch: Batch, count: int) -> Beams:
        draw = Draw.PRIOR_MEAN if self._config.sample_seed is None else Draw.PRIOR
        decoder = Decoder(self._model, batch, draw, self._config.beam_size)
        return Beams(decoder, batch, self._banned, self._config, count)

    def _padded(self, batch: Batch) -> Batch:
        """Rows and source positions become powers of two. The added rows repeat the last."""
        rows, width = batch["source"].shape
        taken = torch.arange(1 << (rows - 1).bit_length(), device=self._model.device).clamp(max=rows - 1)
        padded = {name: tensor[taken] for name, tensor in batch.items()}
        padded["source"] = functional.pad(
            padded["source"], (0, max(32, 1 << (width - 1).bit_length()) - width)
        )
        for name in self._model.contexts:
            missing = self._model.spec.context_tokens - batch[name].shape[1]
            padded[name] = functional.pad(padded[name], (0, 0, 0, missing))
        return padded
