"""What a model is, apart from its weights and vocabulary."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from cpcc.config import ModelConfig
from cpcc.data.dialogues import Dialogue, in_file_order

MAX_TURNS = 10
"""|T| of Appendix B. Turns are counted back from the current one, and older ones share the last number."""


class ModelSpec(ModelConfig):
    """The `config.json` of a model folder."""

    format_version: Literal[1] = 1
    directions: tuple[str, ...]
    vocabulary_size: int
    row_tokens: int
    speakers: tuple[str, ...] = ()
    """Those who have a role of their own, numbered from 1. Everyone else has role 0."""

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
