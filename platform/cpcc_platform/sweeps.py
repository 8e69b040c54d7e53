"""Sweeps on Ray Tune. A trial trains in its own process, so stopping it frees all that it held."""

import io
import json
import logging
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import yaml
from ray import tune
from ray.tune.experiment import Trial
from ray.tune.schedulers import ASHAScheduler

from cpcc.errors import CpccError
from cpcc.hardware import best_device
from cpcc_platform import launch
from cpcc_platform.resources import Share
from cpcc_platform.runs import claim
from cpcc_platform.search_space import Range
from cpcc_platform.storage import redact
from cpcc_platform.sweep_plans import Sweep
from cpcc_platform.tracking import Run, Status, Tracking
from cpcc_platform.training import describe, run_plan
from cpcc_platform.worker import work
from dashboards.charts import sweep_chart
from dashboards.studies import TrialResult, sweep_table

log = logging.getLogger(__name__)


def run_sweep(sweep: Sweep, share: Share, tracking: Tracking) -> str:
    """Runs or resumes the sweep, writes its results and `best.yaml`, and returns the results' table."""
    for base in sweep.bases.values():
        if base.pretraining:
            run_plan(base.pretraining, tracking, partial(launch.on_ray_train, None))
    name = sweep.location.name
    with (
        claim(sweep.location, sweep.identity),
        tracking.run(name, name, {"stage": "sweep"}, sweep.identity) as run,
    ):
        log.info("%s: %d trials, %d at a time", name, sweep.trials, share.count)
        trials = _fit(_tuner(sweep, share, tracking))
        if len(trials) < sweep.trials:
            raise KeyboardInterrupt  # Tune swallows it, once it has saved its state.
        finished = [trial for trial in trials if trial.outcome == "finished"]
        if not finished:
            raise CpccError(f"no trial of {name} finished:\n{sweep_table(trials)}")
        best = max(finished, key=lambda trial: trial.bleu or 0)
        run.log_metrics({"best/bleu": best.bleu or 0}, 0)
        run.set_tags({"best": best.values})

        config = sweep.trial("best", best.values).config.model_dump(mode="json")
        table = sweep_table(trials)
        (sweep.location / "best.yaml").write_bytes(redact(yaml.safe_dump(config, sort_keys=False)).encode())
        (sweep.location / "results.md").write_bytes(
            f"{table}\n\n![Dev BLEU by setting](results.png)\n".encode()
        )
        (sweep.location / "results.png").write_bytes(sweep_chart(finished))
    return table


def _fit(tuner: tune.Tuner) -> list[TrialResult]:
    """The trials that have ended."""
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    with redirect_stdout(io.StringIO()):
        results: Any = tuner.fit()
    trials = []
    for result in results:
        last = result.metrics or {}
        if result.error:
            outcome = f"failed: {str(result.error).strip().splitlines()[-1]}"
        elif last.get("done"):
            outcome = "finished" if last["finished"] else "stopped early"
        else:
            continue
        trials.append(TrialResult(result.config, last.get("bleu"), last.get("step"), outcome))
    return trials


def _tuner(sweep: Sweep, share: Share, tracking: Tracking) -> tune.Tuner:
    trainable = tune.with_resources(partial(_trial, sweep, share), {"cpu": 1, "gpu": share.gpus})
    space = {key: _domain(values, grid=not sweep.optuna_trials) for key, values in sweep.space.items()}
    path, filesystem = sweep.location.path, sweep.location.filesystem
    if tune.Tuner.can_restore(f"{path}/tune", filesystem):
        return tune.Tuner.restore(
            f"{path}/tune", trainable, resume_errored=True, param_space=space, storage_filesystem=filesystem
        )
    settings = tune.TuneConfig(max_concurrent_trials=share.count)
    if sweep.optuna_trials:
        from ray.tune.search.optuna import OptunaSearch

        stage = next(iter(sweep.bases.values())).settings
        settings.num_samples = sweep.optuna_trials
        settings.search_alg = OptunaSearch(metric="bleu", mode="max", seed=stage.seed)
        settings.scheduler = ASHAScheduler(
            "step", "bleu", "max", max_t=2**31, grace_period=stage.validate_steps, reduction_factor=2
        )
    run_config = tune.RunConfig("tune", path, filesystem, verbose=0, callbacks=[_NestedRuns(sweep, tracking)])
    return tune.Tuner(trainable, param_space=space, tune_config=settings, run_config=run_config)


def _domain(values: list[Any] | Range, grid: bool) -> Any:
    if not isinstance(values, Range):
        return tune.grid_search(values) if grid else tune.choice(values)
    if isinstance(values.low, int):
        return tune.randint(values.low, int(values.high) + 1)
    return tune.loguniform(*values) if values.low else tune.uniform(*values)


def _trial(sweep: Sweep, share: Share, values: dict[str, Any]) -> None:
    """Every report to Tune carries the best dev BLEU so far, so other metrics wait to travel with one."""
    torch.set_num_threads(share.threads())
    plan = sweep.trial(tune.get_context().get_trial_id(), values)
    waiting: list[tuple[int, dict[str, float]]] = []

    def send(finished: bool) -> None:
        step, metrics = waiting[-1]
        tune.report(
            {"step": step, "bleu": metrics["best/bleu"], "finished": finished, "log": json.dumps(waiting)}
        )
        waiting.clear()

    def report(step: int, metrics: dict[str, float]) -> bool:
        waiting.append((step, metrics))
        if "dev/bleu" in metrics and step < plan.settings.steps:
            send(finished=False)
        return False

    with claim(plan.location, plan.identity):
        work(plan, report, best_device())
    send(finished=True)


@dataclass
class _NestedRuns(tune.Callback):
    """Tracks from the driver, since a stopped trial gets no chance to close its run."""

    sweep: Sweep
    tracking: Tracking

    def on_trial_start(self, iteration: int, trials: Sequence[Trial], trial: Trial, **info: Any) -> None:
        plan = self.sweep.trial(trial.trial_id, trial.config)
        tags = describe(plan, self.tracking)
        self.tracking.open(plan.name, plan.name, tags, plan.identity, parent=self.sweep.location.name)

    def on_trial_result(
        self, iteration: int, trials: Sequence[Trial], trial: Trial, result: dict[str, Any], **info: Any
    ) -> None:
        for step, metrics in json.loads(result["log"]):
            Run(self.tracking, self.sweep.trial_name(trial.trial_id)).log_metrics(metrics, step)
        log.info("%s: step %d  best dev BLEU %.2f", trial.config, result["step"], result["bleu"])

    def on_trial_complete(self, iteration: int, trials: Sequence[Trial], trial: Trial, **info: Any) -> None:
        self._close(trial, "FINISHED" if trial.last_result.get("finished") else "KILLED")

    def on_trial_error(self, iteration: int, trials: Sequence[Trial], trial: Trial, **info: Any) -> None:
        log.warning("%s failed", trial.config)
        self._close(trial, "FAILED")

    def on_experiment_end(self, trials: Sequence[Trial], **info: Any) -> None:
        for trial in trials:
            if not trial.is_finished() and trial.run_metadata.start_time:
                self._close(trial, "KILLED")

    def _close(self, trial: Trial, status: Status) -> None:
        self.tracking.close(self.sweep.trial_name(trial.trial_id), status)
