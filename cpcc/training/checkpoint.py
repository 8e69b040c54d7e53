"""A checkpoint folder: all that resuming needs, and the best model so far. Loading one runs no code."""

from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel

from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.model.folder import load_model, save_model
from cpcc.model.transformer import Transformer

BEST_MODEL = "model"
_PROGRESS = "progress.json"
_STATE = "state.pt"


class Progress(BaseModel):
    """Data order, random numbers, learning rate and KL weight all follow from `step`."""

    format_version: Literal[1] = 1
    compiled: bool
    bfloat16: bool
    step: int = 0
    seconds: float = 0.0
    """Spent on training and validation, over every start."""
    best_step: int = 0
    best_bleu: float = -1.0
    validations_since_best: int = 0
    finished: bool = False

    @property
    def best(self) -> dict[str, float]:
        return {"best/bleu": self.best_bleu, "best/step": self.best_step}


def save_checkpoint(
    folder: Path, progress: Progress, state: dict[str, Any], best: Transformer, vocabulary: Vocabulary
) -> None:
    save_model(best, vocabulary, folder / BEST_MODEL)
    # Through a Python file, a full disk raises OSError.
    with (folder / _STATE).open("wb") as file:
        torch.save(state, file)
    (folder / _PROGRESS).write_text(progress.model_dump_json(indent=2))


def load_progress(folder: Path) -> Progress:
    return Progress.model_validate_json((folder / _PROGRESS).read_bytes())


def load_state(folder: Path) -> dict[str, Any]:
    return torch.load(folder / _STATE, map_location="cpu", mmap=True, weights_only=True)


def is_whole(folder: Path) -> bool:
    try:
        load_progress(folder)
        load_state(folder)
        load_model(folder / BEST_MODEL)
    except (CpccError, OSError, RuntimeError, ValueError):
        return False
    return True
