"""What a model is, apart from its weights and vocabulary."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from cpcc.config import ModelConfig
from cpcc.data.config import Direction
from cpcc.data.dialogues import Dialogue, Turn, in_file_order
from cpcc.data.wording.cues import KnownCues
from cpcc.errors import CpccError
from cpcc.settings import Settings

SPEC_FILE = "config.json"
MAX_TURNS = 10
"""|T| of Appendix B. Turns are counted back from the current one, and older ones share the last number."""


class Variant(Settings):
    """Where a public model departs from our own Transformer, which the defaults describe."""

    rms_norm: bool = False
    activation: Literal["relu", "silu", "gelu", "gated-gelu"] = "relu"
    head_width: int | None = None
    """By default the heads share the width evenly."""
    max_distance: int | None = None
    """Attention has a bias for each distance up to this one, in place of sinusoids in the input."""
    learned_positions: int | None = None
    """A table of this many positions and a norm, for each stack, in place of sinusoids (mBART)."""
    fairseq_sinusoids: bool = False
    """Positions count from 2, and the longest period is reached exactly (M2M100 and NLLB)."""
    opens_with_end: bool = False
    """The decoder reads END before the language's tag."""
    tied_output: bool = True
    prompts: dict[Direction, tuple[int, ...]] = Field(default_factory=dict)
    """By direction, the tokens that open each source."""


class ModelSpec(ModelConfig):
    """The `config.json` of a model folder."""

    format_version: Literal[1, 2] = 2
    directions: tuple[Direction, ...]
    vocabulary_size: int
    row_tokens: int
    speakers: tuple[str, ...] = ()
    """Those who have a role of their own, numbered from 1. Everyone else has role 0."""
    variant: Variant = Variant()
    knows_slots: bool = False
    """Whether training taught it the slots' own tokens. Format 1 lacks this key."""
    cues: KnownCues | None = None
    """Format 1 lacks this key too."""
    marks_history: bool = False
    """Whether `doc-transformer` has the embedding that tells history from source. In format 1 it has none."""

    @property
    def cue_tokens(self) -> int:
        """Positions for cues in a row's source, and the most that one sentence gets."""
        return self.row_tokens * 3 // 4 if self.cues else 0

    @property
    def context_tokens(self) -> int:
        """Positions of each context in a row."""
        return self.context_turns * self.row_tokens

    def role(self, speaker: str) -> int:
        name = speaker.casefold()
        return self.speakers.index(name) + 1 if name in self.speakers else 0


def main_speakers(dialogues: Iterable[Dialogue], max_roles: int) -> tuple[str, ...]:
    counts = Counter(turn.speaker.casefold() for turn in in_file_order(dialogues))
    return tuple(speaker for speaker, _ in counts.most_common(max_roles - 1))


def is_public(name: str) -> bool:
    """A folder saved by `transformers`, or an `owner/model` that cannot be a mistyped path."""
    path = Path(name)
    if (path / SPEC_FILE).is_file():
        return b'"model_type":' in (path / SPEC_FILE).read_bytes()
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not path.parent.exists()


def load_spec(folder: Path) -> ModelSpec:
    if not (folder / SPEC_FILE).is_file():
        hint = f". A run's model is {folder / 'model'}" * (folder / "model" / SPEC_FILE).is_file()
        raise CpccError(f"{folder} is not a model folder: it has no {SPEC_FILE}{hint}")
    try:
        return ModelSpec.model_validate_json((folder / SPEC_FILE).read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise CpccError(
            f"{folder / SPEC_FILE} is not from this or an earlier cpcc: {where}: {first['msg']}"
        ) from None


def check_directions(served: Collection[str], turns: Iterable[Turn]) -> None:
    for turn in turns:
        if turn.direction not in served:
            has_opposite = f"{turn.target_language}-{turn.source_language}" in served
            remedy = f"; name a {turn.direction} model with --inverse" if has_opposite else ""
            raise CpccError(f"the model translates {' and '.join(served)}, not {turn.direction}{remedy}")
