"""Which settings make a run what it is. A run is resumed, and shared, only by a job with the same ones."""

from typing import Any, Literal

from cpcc.config import Config
from cpcc.schedule import FITTED
from cpcc.settings import Settings

FREE_ON_RESUME = {"init", "log_steps", "checkpoint_steps", "micro_batch_tokens", "must_gain", "recompute"}
FREE_ON_RESUME |= {"compile", "bfloat16", "cuda_graphs", "capture_exchange", "batch_size", "plain"}
"""The settings that are no part of an identity."""
ALWAYS_COUNTED = {
    *("system", "size", "norm", "context_turns", "latent_size", "latents", "max_roles"),
    *("seed", "optimizer", "learning_rate", "schedule", "adam_betas", "weight_decay", "max_gradient_norm"),
    *("dropout", "label_smoothing", "patience", "mirror", "augment", "by_sentence", "cues", *FITTED),
    *("beam_size", "length_penalty", "sample_seed", "reduced_precision"),
}
"""The settings that are part of an identity even at their defaults. Never add to them.

Any other counts only where it departs from its default. So a new setting renames no run, as long as its
default is what cpcc did without it.
"""
FORMAT_1_DEFAULTS = {
    "pretrain": dict(zip(FITTED, (3600, 16384, 400, 1200, 10_000), strict=True)),
    "finetune": dict(zip(FITTED, (500, 4096, 50, 250, 250), strict=True)),
}
"""What a run of format 1 took for the settings that are now fitted to the data."""
Replacements = dict[tuple[str, int], int]
FORMAT_1_READINGS: dict[str, tuple[Replacements, ...]] = {
    "pretrain": ({}, {("steps", 160): 500}),
    "finetune": (
        {},
        {
            ("steps", 360): 320,
            ("validate_steps", 360): 320,
            ("steps", 700): 400,
            ("validate_steps", 700): 200,
        },
    ),
}
"""The ways to read today's settings as those of format 1: as the user's own values, or as the `t5` and
`demo` recipes', which had other numbers of steps then."""


def identity_of(settings: Settings) -> dict[str, Any]:
    """The part of one section of the config that decides a run's result."""
    counted = (ALWAYS_COUNTED | settings.model_dump(exclude_defaults=True).keys()) - FREE_ON_RESUME
    return settings.model_dump(mode="json", include=counted)


def as_in_format_1(config: Config, stage: Literal["pretrain", "finetune"], replaced: Replacements) -> Config:
    """The settings that the same command gave a run of format 1, which it keeps when it is resumed."""
    settings = getattr(config, stage)
    filled = {name: getattr(settings, name) or value for name, value in FORMAT_1_DEFAULTS[stage].items()}
    filled = {name: replaced.get((name, value), value) for name, value in filled.items()}
    return config.model_copy(update={stage: settings.model_copy(update=filled | {"augment": False})})
