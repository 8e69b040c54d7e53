"""Batched beam search. On a CPU, each sentence's result is the same whatever shares its batch."""

import threading
from collections.abc import Callable

import torch
from torch.nn import functional

from cpcc import fallback, hardware
from cpcc.config import SearchConfig
from cpcc.data.vocabulary import Vocabulary
from cpcc.decoding.beams import Beams, Hypothesis
from cpcc.decoding.constraints import SlotConstraints
from cpcc.decoding.decoder import Decoder
from cpcc.decoding.precision import computing_in, fastest_twin
from cpcc.graphs import Recorder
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
    """The model's weights must not change while this is in use.

    Reduced precision and each CUDA graph are checked against the plain search, and dropped if they fail.
    """

    def __init__(self, model: Transformer, vocabulary: Vocabulary, config: SearchConfig) -> None:
        self._config = config
        self._model, self._dtype = model, torch.float32
        if config.reduced_precision and not config.plain:
            self._model, self._dtype = fastest_twin(model, vocabulary)
        known = vocabulary.slot_tokens if model.spec.knows_slots else vocabulary.stand_in_tokens
        self._banned, self._slots, self._stand_ins = (
            torch.tensor(tokens, device=model.device)
            for tokens in (vocabulary.unwritable_tokens, vocabulary.slot_tokens, known)
        )
        self._uses_graphs = config.cuda_graphs and model.device.type == "cuda"
        self._graphs: dict[tuple[int, ...], tuple[Beams, Callable[[], None]]] = {}

    def __str__(self) -> str:
        precision, path = str(self._dtype).removeprefix("torch."), ", with CUDA graphs" * self._uses_graphs
        return f"on {hardware.describe(self._model.device)}, in {precision}{path}"

    def __call__(self, batch: Batch) -> list[list[Hypothesis]]:
        """The best translations of each row, which holds one example and the `count` that it wants.

        The best comes first, and does not depend on `count`. With `Slotted.arrays`, each fills the slots.
        """
        with computing_in(self._dtype, self._model.device):
            return self.replaying(batch) if self._uses_graphs else self.shrinking(batch)

    @torch.inference_mode()
    def shrinking(self, batch: Batch) -> list[list[Hypothesis]]:
        """A CPU's time goes into arithmetic, so a sentence leaves the batch as soon as it is finished."""
        beams = self._start(batch)
        sentences = torch.arange(len(beams.alive), device=self._model.device)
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
    def replaying(self, batch: Batch) -> list[list[Hypothesis]]:
        """A GPU's time goes into launches, so batches are padded to a few shapes, each with a CUDA graph."""
        padded = self._padded(batch)
        shape = (*padded["source"].shape, "slots" in batch)
        with _GRAPHS_IN_USE:
            start = self._start_whole(padded)  # Before a recording draws any random numbers.
            if shape not in self._graphs and (
                fault := fallback.fault_of(lambda: self._record(shape, padded))
            ):
                fallback.announce("the search's CUDA graphs", "search.cuda_graphs", fault)
                self._uses_graphs = False
                self._graphs.clear()
                return self.shrinking(batch)
            beams, advance = self._graphs.pop(shape)
            beams.take_over(start)
            while sum(t.nbytes for kept, _ in self._graphs.values() for t in kept.tensors()) > GRAPH_BYTES:
                del self._graphs[next(iter(self._graphs))]
            self._graphs[shape] = beams, advance
            for step in range(1, beams.max_steps + 1):
                advance()
                if step % UNCHECKED_STEPS == 0 and not beams.alive.any():
                    break
            return beams.results(slice(len(batch["source"])))

    def _record(self, shape: tuple[int, ...], padded: Batch) -> None:
        """Keeps a graph of one step, if a few replays give the scores that the plain steps give."""
        beams, plain, recorder = self._start_whole(padded), self._start_whole(padded), Recorder()
        recorder.warm_up(beams.advance)
        advance = recorder.record(beams.advance)
        beams.take_over(plain)
        for _ in range(UNCHECKED_STEPS):
            advance()
            plain.advance()
            if not torch.allclose(beams.scores, plain.scores, rtol=0.01, atol=0.05):
                raise fallback.DisagreementError("Their scores differ from the plain search's.")
        self._graphs[shape] = beams, advance

    def _start_whole(self, batch: Batch) -> Beams:
        """With room for every step, so that no tensor will have to move."""
        beams = self._start(batch)
        beams.decoder.extend(beams.max_steps)
        return beams

    def _start(self, batch: Batch) -> Beams:
        draw = Draw.PRIOR_MEAN if self._config.sample_seed is None else Draw.PRIOR
        decoder = Decoder(self._model, batch, draw, self._config.beam_size)
        slots = None
        if "slots" in batch:
            slots = SlotConstraints(batch, self._slots, self._stand_ins, self._config.beam_size)
        return Beams(decoder, batch, self._banned, slots, self._config)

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
