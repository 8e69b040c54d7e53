"""A checkpoint folder: all that resuming needs, and the best model so far. Loading one runs no code."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from pickle import UnpicklingError
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch
from pydantic import BaseModel
from torch import Tensor

from cpcc.caches import return_freed_memory
from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.model.folder import load_model, save_weights
from cpcc.model.transformer import Transformer
from cpcc.schedule import Stage
from cpcc.training.adapters import Adapter, merged_weights

BEST_MODEL = "model"
NOISE_BLEU = 1.0
_PROGRESS = "progress.json"
_STATE = "state.pt"


class Progress(BaseModel):
    """Data order, random numbers, learning rate and KL weight all follow from `step`."""

    format_version: Literal[1] = 1
    compiled: bool
    bfloat16: bool
    may_repack: bool = False
    """Format 1 lacks it, and goes on with fixed rows, on which dropout falls as it would have."""
    step: int = 0
    seconds: float = 0.0
    """Spent on training and validation, over every start."""
    best_step: int = 0
    best_bleu: float = -1.0
    best_score: float | None = None
    """In the metric that selects, of which more is better. Format 1 lacks it, and selected by BLEU."""
    start: tuple[float, float] | None = None
    """The starting model's BLEU and score, if it was validated."""
    validations_since_best: int = 0
    finished: bool = False

    @property
    def best(self) -> dict[str, float]:
        score = self.best_bleu if self.best_score is None else self.best_score
        return {"best/bleu": self.best_bleu, "best/score": score, "best/step": self.best_step}

    @property
    def is_worse_than_start(self) -> bool:
        """A smaller loss than `NOISE_BLEU` says nothing, and the model has learnt to follow cues."""
        bleu, score = self.start or (-math.inf, -math.inf)
        return self.best["best/score"] < score and self.best_bleu < bleu - NOISE_BLEU

    def record(self, scores: Mapping[str, float], stage: Stage) -> bool:
        """Takes this step's validation, and returns whether it is the best so far."""
        self.validations_since_best += 1
        if not self.best_step or scores["score"] > self.best["best/score"]:
            self.best_bleu, self.best_score = scores["bleu"], scores["score"]
            self.best_step, self.validations_since_best = self.step, 0
        self.finished = self.step == stage.steps or self.validations_since_best == stage.patience
        return self.best_step == self.step


class Writer:
    """Writes a checkpoint while training goes on. The next `write`, or `close`, raises any error."""

    def __init__(self, model: Transformer, vocabulary: Vocabulary, keep: Callable[[int, Path], None]) -> None:
        self._model, self._vocabulary, self._keep = model, vocabulary, keep
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def write(self, progress: Progress, state: dict[str, Any], best: dict[str, Tensor]) -> None:
        """`best` is a copy of the unfrozen weights at the best step. Neither it nor `state` may change."""
        self.close()
        has_adapters = isinstance(self._model.words, Adapter)
        if has_adapters:  # They cannot be taken out of the merged model again.
            state = state | {"best": best}
            return_freed_memory()
        weights = merged_weights(self._model, best)
        self._writing = self._thread.submit(self._write, progress.model_copy(), state, weights)
        if has_adapters and self._model.device.type == "cpu":
            self.close()  # Or the merged copy and the next update's activations would need memory at once.

    def close(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def _write(self, progress: Progress, state: dict[str, Any], best: dict[str, Tensor]) -> None:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "checkpoint")
            save_weights(self._model.spec, best, self._vocabulary, folder / BEST_MODEL)
            # Through a Python file, a full disk raises OSError.
            with (folder / _STATE).open("wb") as file:
                torch.save(state, file)
            (folder / _PROGRESS).write_text(progress.model_dump_json(indent=2))
            self._keep(progress.step, folder)


def load_progress(folder: Path) -> Progress:
    return Progress.model_validate_json((folder / _PROGRESS).read_bytes())


def load_state(folder: Path) -> dict[str, Any]:
    return torch.load(folder / _STATE, map_location="cpu", mmap=True, weights_only=True)


def load_best(folder: Path) -> dict[str, Tensor]:
    """The `best` that the checkpoint was written with."""
    if adapters := load_state(folder).get("best"):
        return {name: tensor.clone() for name, tensor in adapters.items()}
    return load_model(folder / BEST_MODEL)[0].state_dict()


def fault_in(folder: Path) -> str | None:
    """Why the checkpoint cannot be loaded, in a line, or None if it can."""
    try:
        load_progress(folder)
        load_state(folder)
        load_model(folder / BEST_MODEL)
    except (CpccError, OSError, RuntimeError, UnpicklingError, ValueError) as error:
        return " ".join(str(error).split())[:200] or type(error).__name__
    return None
