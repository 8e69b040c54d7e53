"""What a sweep is to do. As with a run, planning checks everything and starts no worker."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from cpcc.config import Config
from cpcc.errors import CpccError
from cpcc_platform.plans import Plan, plan_finetuning
from cpcc_platform.runs import run_location
from cpcc_platform.search_space import Space, before_finetuning, corners
from cpcc_platform.settings import override
from cpcc_platform.storage import Location, digest

ASHA_RUNGS = 4
"""Validations in a trial, at least, so that ASHA has something to stop it on."""


@dataclass(frozen=True)
class Sweep:
    location: Location
    identity: dict[str, Any]
    space: Space
    optuna_trials: int | None
    """None for a grid."""
    bases: dict[str, Plan]
    """A fine-tuning plan for each combination of the keys that come before fine-tuning."""

    @property
    def trials(self) -> int:
        return self.optuna_trials or len(corners(self.space))

    def trial_name(self, number: int) -> str:
        return f"{self.location.name}-trial{number}"

    def trial(self, number: int, values: dict[str, Any]) -> Plan:
        """Needs only what is under the root, once the pretraining is done, so any node can call it."""
        base = self.bases[repr(before_finetuning(values))]
        assert base.init
        config = override(base.config, values | {"finetune.init": base.init.uri})
        return plan_finetuning(config, base.root, self.trial_name(number), base.dialogues)


def plan_sweep(
    config: Config, root: Location, name: str | None, space: Space, optuna_trials: int | None
) -> Sweep:
    if optuna_trials:
        if not find_spec("optuna"):
            raise CpccError("--optuna needs Optuna. Install it with: pip install 'optuna>=4'")
        validate_steps = min(config.finetune.validate_steps, max(1, config.finetune.steps // ASHA_RUNGS))
        config = override(config, {"finetune.validate_steps": validate_steps})
    bases = {}
    for values in corners(space):
        override(config, values)
        early = before_finetuning(values)
        if repr(early) not in bases:
            bases[repr(early)] = plan_finetuning(override(config, early), root)
    first = next(iter(bases.values()))
    identity = first.identity | {f"vary.{key}": repr(values) for key, values in space.items()}
    identity |= {"optuna_trials": optuna_trials, "starts": digest([base.identity for base in bases.values()])}
    name = name or f"sweep-{config.model.system}-{digest(identity)[:8]}"
    return Sweep(run_location(root, name, identity), identity, space, optuna_trials, bases)
