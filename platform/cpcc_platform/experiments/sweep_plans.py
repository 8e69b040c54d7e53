"""What a sweep is to do. As with a run, planning checks everything and starts no worker."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from cpcc.config import Config
from cpcc.errors import CpccError
from cpcc.evaluation.metrics.catalogue import metric_named
from cpcc_platform.config.settings import override
from cpcc_platform.experiments.search_space import Space, before_finetuning, corners
from cpcc_platform.storage.location import Location
from cpcc_platform.storage.names import digest
from cpcc_platform.storage.runs import is_of_format_1, run_location
from cpcc_platform.training.identity import FORMAT_1_READINGS, as_in_format_1
from cpcc_platform.training.plans import Plan, plan_finetuning

ASHA_RUNGS = 4
"""The fewest validations in an Optuna trial, so that ASHA has something to stop it on."""
BASE_NAME = "sweep-base.never-run"
"""Keeps the plans that trials are made from apart from any run that has the same settings."""
VARIED = "settings"
"""The key of a trial's config in Tune that holds its values of the varied settings."""


@dataclass(frozen=True)
class Sweep:
    location: Location
    identity: dict[str, Any]
    space: Space
    optuna_trials: int | None
    """How many trials Optuna chooses, or None for a grid."""
    bases: dict[str, Plan]
    """A fine-tuning plan for each combination of the keys that come before fine-tuning."""

    @property
    def trials(self) -> int:
        return self.optuna_trials or len(corners(self.space))

    @property
    def first_base(self) -> Plan:
        return next(iter(self.bases.values()))

    def trial_name(self, number: int) -> str:
        return f"{self.location.name}-trial{number}"

    def trial(self, number: int, values: dict[str, Any]) -> Plan:
        """A trial's plan. It needs the finished pretraining, but no file outside the root."""
        base = self.bases[repr(before_finetuning(values))]
        assert base.init
        # A trial must show what its settings do, even if that is worse than the start.
        config = override(base.config, values | {"finetune.init": base.init.uri, "finetune.must_gain": False})
        return plan_finetuning(config, base.root, self.trial_name(number), base.dialogues)


def trial_number(trial_name: str) -> int:
    return int(trial_name.rpartition("-trial")[2])


def plan_sweep(
    config: Config, root: Location, name: str | None, space: Space, optuna_trials: int | None
) -> Sweep:
    if optuna_trials and not find_spec("optuna"):
        raise CpccError("--optuna needs Optuna. Install it with: pip install 'optuna>=4'")
    if "finetune.select_by" in space:
        raise CpccError("--vary finetune.select_by: trials are ranked by one metric; choose it with --set")
    metric_named(config.finetune.select_by).check_ready()
    bases = {}
    for values in corners(space):
        override(config, values)
        early = before_finetuning(values)
        if repr(early) not in bases:
            bases[repr(early)] = plan_finetuning(override(config, early), root, BASE_NAME)

    def sweep(bases: dict[str, Plan]) -> Sweep:
        if optuna_trials:
            bases = {key: _with_rungs(base) for key, base in bases.items()}
        first = next(iter(bases.values()))
        identity = first.identity | {f"vary.{key}": repr(values) for key, values in space.items()}
        identity |= {"optuna_trials": optuna_trials, "starts": digest([b.identity for b in bases.values()])}
        location = root / (name or f"sweep-{config.model.system}-{digest(identity)[:8]}")
        return Sweep(location, identity, space, optuna_trials, bases)

    earlier = (
        sweep(
            {key: _replanned(b, as_in_format_1(b.config, "finetune", replaced)) for key, b in bases.items()}
        )
        for replaced in FORMAT_1_READINGS["finetune"]
    )
    chosen = next((each for each in earlier if is_of_format_1(each.location, each.identity)), sweep(bases))
    run_location(root, name or chosen.location.name, chosen.identity)
    return chosen


def _with_rungs(base: Plan) -> Plan:
    stage = base.fitted_settings
    validate_steps = min(stage.validate_steps, max(1, stage.steps // ASHA_RUNGS))
    return _replanned(base, override(base.config, {"finetune.validate_steps": validate_steps}))


def _replanned(base: Plan, config: Config) -> Plan:
    return plan_finetuning(config, base.root, BASE_NAME, base.dialogues, base.pretraining)
