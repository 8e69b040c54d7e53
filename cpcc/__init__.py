"""Chat translation with role, coherence and consistency latents (Liang et al., ACL 2021)."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cpcc.decoding.translator import Translator

# PyTorch's threads wait for each other by spinning, for milliseconds unless this says otherwise. Beside
# any other busy program, that makes its small operations several times slower. It counts until torch loads.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")


def load(
    folder: str | Path, inverse: str | Path | None = None, languages: Sequence[str] = ()
) -> "Translator":
    """The model in a folder, or a public one by its name, on a GPU if there is one.

    `inverse` is the partner of a one-direction model. A public model translates between `languages`.
    """
    # Imported now, since every command imports this file and PyTorch takes seconds.
    from cpcc.config import SearchConfig
    from cpcc.decoding.translator import Translator
    from cpcc.hardware import best_device
    from cpcc.model.folder import load_model
    from cpcc.model.public import load_public
    from cpcc.spec import is_public

    names = [os.path.expanduser(name) for name in (folder, inverse) if name is not None]  # noqa: PTH111, since Path drops a `./`
    loaded = (load_public(name, languages) if is_public(name) else load_model(Path(name)) for name in names)
    return Translator([(model.to(best_device()), vocabulary) for model, vocabulary in loaded], SearchConfig())
