"""Chat translation with role, coherence and consistency latents (Liang et al., ACL 2021)."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cpcc.decoding.translator import Translator


def load(folder: str | Path, inverse: str | Path | None = None) -> "Translator":
    """The model in a folder, on a GPU if there is one. `inverse` is the partner of a one-direction model."""
    # Imported now, since every command imports this file and PyTorch takes seconds.
    from cpcc.decoding.translator import Translator

    return Translator.load([Path(name).expanduser() for name in (folder, inverse) if name is not None])
