"""The settings that name and prepare the data."""

from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt, StringConstraints

from cpcc.settings import Settings

Language = Annotated[str, StringConstraints(to_lower=True, pattern="^[a-zA-Z]{2,3}$")]
Direction = Annotated[str, StringConstraints(to_lower=True, pattern="^[a-zA-Z]{2,3}-[a-zA-Z]{2,3}$")]
Paths = Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class DataConfig(Settings):
    languages: tuple[Language, Language] | None = None
    """The two languages, in the order of the TSV columns. By default the dialogues' or the file names'."""
    parallel: Paths = ()
    """Parallel text for pretraining: files, folders or patterns. By default the dialogues' own turns."""
    parallel_dev: Paths = ()
    """Parallel text that selects the best pretraining checkpoint. By default pairs are held out."""
    train: Paths = ()
    """Dialogue files for fine-tuning."""
    dev: str | None = None
    """The dialogue file that selects the best fine-tuning checkpoint. By default dialogues are held out."""
    test: str | None = None
    """The dialogue file that the fine-tuned model is scored on."""
    max_words: PositiveInt = 80
    """Cleaning drops pairs with a longer side (Appendix A)."""
    held_out_pairs: PositiveInt = 1000
    """Pairs held out when there is no `parallel_dev`; at most a twentieth of the corpus."""
    vocabulary_size: Annotated[int, Field(ge=300)] = 32000
    """Pieces in the joint BPE, at most."""
    vocabulary_sample_pairs: PositiveInt = 500_000
    """Pairs that the BPE is trained on, at most."""
    row_tokens: Annotated[int, Field(ge=16, le=1024, multiple_of=8)] = 128
    """Positions on each side of a packed row. Longer pairs are left out of training, and counted."""
