"""Gathering the report from the tracked runs and their stored evaluations. It needs no PyTorch and no Ray."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.entities import Run
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID

from cpcc.errors import CpccError
from cpcc.evaluation.coherence import WordVectors, require_gensim, train_vectors
from cpcc.model.registry import SYSTEMS
from cpcc_platform import dialogue_sets
from cpcc_platform.mlflow_store import Store
from cpcc_platform.storage import Location, digest
from cpcc_platform.study_plans import ABLATED_SYSTEM, ABLATIONS
from cpcc_platform.tracking import Tracking
from dashboards.report.comparisons import Comparison, System, differing
from dashboards.report.page import Part, Section, curves_part, render, sweep_section
from dashboards.report.plots import COLOURS, CURVES
from dashboards.studies import TrialResult

log = logging.getLogger(__name__)

MAX_SYSTEMS = 16
"""On one test set. Each costs seconds a seed, mostly for TER."""
STAGES = {"finetune": "Fine-tuning", "pretrain": "Pretraining"}
OUTCOMES = {"FINISHED": "finished", "KILLED": "stopped early"}
KINDS = ["pretrained", *SYSTEMS, *ABLATIONS]

Tested = list[tuple[Run, str]]
"""Runs, each with the label under which it logged a test."""


def write_report(tracking: Tracking, output: Location) -> None:
    if output.is_published():
        raise CpccError(f"--output {output} is a folder; name a file, such as {output / 'report.html'}")
    if not tracking.is_empty() and not tracking.ensure():
        raise CpccError("MLflow is unavailable. Check MLFLOW_TRACKING_URI, or unset it.")
    runs = [] if tracking.is_empty() else _runs(tracking)
    if not runs:
        raise CpccError(f"{tracking.root} holds no tracked runs. Give the --root that the job had.")
    store = tracking.store()
    sections = [*_comparisons(runs, tracking.root), *_sweeps(runs, store)]
    if parts := list(_curves(runs, store)):
        note = f"A plot shows first seeds, of the newest {len(COLOURS)} settings at most."
        sections.append(Section("Training", f"{note} Loss and KL are in nats a token.", parts))
    page = render(tracking.root.name, f"Tracked runs: {len(runs)}.", sections).encode()
    output.write_bytes(page)
    # No job can take this key, since a run's name may not start with a dot.
    with TemporaryDirectory() as folder, tracking.run(".report", "report", {"stage": "report"}, {}) as run:
        Path(folder, "report.html").write_bytes(page)
        run.log_artifacts(folder, "report")


def _runs(tracking: Tracking) -> list[Run]:
    """Those that have a model, newest first. A server also holds the runs of other roots."""
    store = tracking.store()
    pages = [store.client.search_runs([store.experiment_id])]
    while pages[-1].token:
        pages.append(store.client.search_runs([store.experiment_id], page_token=pages[-1].token))
    runs = [run for page in pages for run in page if "model" in run.data.tags]
    inside = str(tracking.root / "_").removesuffix("_")
    return [r for r in runs if not tracking.is_server or any(inside in tag for tag in r.data.tags.values())]


def _settings(run: Run) -> dict[str, str]:
    """All that decides the model but its seed. Of a model trained elsewhere, only its place is known."""
    tags = run.data.tags
    if tags["stage"] not in STAGES:
        return {"model": tags["model"]}
    return {key: v for key, v in run.data.params.items() if key != f"{tags['stage']}.seed"} | {
        "size": tags["size"]
    }


def _seed(run: Run) -> int:
    return int(run.data.tags.get("seed", 0))


def _kind(run: Run) -> str:
    tags = run.data.tags
    if tags["stage"] not in STAGES:
        return "/".join(Path(tags["model"]).parts[-2:])
    if tags["stage"] == "pretrain":
        return f"pretrained {tags['system']}".removesuffix(" transformer")
    ablation = next(
        (row for row, kept in ABLATIONS.items() if str(kept) == run.data.params["model.latents"]), ""
    )
    return (
        ablation if ablation and tags["system"] == ABLATED_SYSTEM else f"{tags['system']} {ablation}".strip()
    )


def _comparisons(runs: Sequence[Run], root: Location) -> Iterator[Section]:
    tests: dict[str, Tested] = defaultdict(list)
    for run in runs:
        for tag, value in run.data.tags.items():
            if tag.endswith("/dialogues"):
                tests[Path(value).stem].append((run, tag.removesuffix("/dialogues")))
    models = {run.data.tags["model"]: _settings(run) for run in runs}
    for name, tested in sorted(tests.items(), key=lambda test: test[1][0][1] != "test"):
        log.info("Comparing the systems on %s (%s)", tested[0][1], name)
        pools = _pools(tested, models)
        systems = [
            _system(dict(settings), seeds, root) for settings, seeds in list(pools.items())[:MAX_SYSTEMS]
        ]
        systems.sort(key=lambda system: KINDS.index(system.kind) if system.kind in KINDS else len(KINDS))
        notes = [f"These are the {MAX_SYSTEMS} newest of {len(pools)} systems."] * (len(pools) > MAX_SYSTEMS)
        dialogues, vectors = dialogue_sets.read(root / "dialogues" / f"{name}.arrow"), None
        trained_on = Counter(s.settings["data.train"] for s in systems if "finetune.steps" in s.settings)
        if trained_on:
            try:
                require_gensim()
            except CpccError as missing:
                notes.append(f"A table is left out: {missing}")
            else:
                vectors = _vectors(root / "dialogues" / f"{trained_on.most_common(1)[0][0]}.arrow")
        label = f"{tested[0][1]} ({name[:6]})"
        yield Comparison(label, name, dialogues, systems, vectors, " ".join(notes)).section()


@cache
def _vectors(dialogues: Location) -> dict[str, WordVectors]:
    return train_vectors(dialogue_sets.read(dialogues))


def _pools(tested: Tested, models: Mapping[str, object]) -> dict[frozenset[tuple[str, str]], Tested]:
    """The tests that share their settings, search and partner. Of equal seeds, the newest counts."""
    pools: dict[frozenset[tuple[str, str]], dict[int, tuple[Run, str]]] = defaultdict(dict)
    for run, label in tested:
        search = json.loads(run.data.tags[f"{label}/search"])
        settings = _settings(run) | {f"test.{key}": str(value) for key, value in search.items()}
        if inverse := run.data.tags[f"{label}/inverse"]:
            settings["inverse"] = digest(models.get(inverse, inverse))[:6]
        pools[frozenset(settings.items())].setdefault(_seed(run), (run, label))
    return {settings: [seeds[seed] for seed in sorted(seeds)] for settings, seeds in pools.items()}


def _system(settings: dict[str, str], seeds: Tested, root: Location) -> System:
    # Found by name, so that a root can be moved.
    folders = [
        (root / "evaluations" / Path(run.data.tags[f"{label}/results"]).name).fetch() for run, label in seeds
    ]
    return System(
        _kind(seeds[0][0]),
        settings,
        json.loads((folders[0] / "scores.json").read_bytes())["scores"],
        [run.info.run_name for run, _ in seeds],
        [{file.stem: file.read_text("utf-8").splitlines() for file in f.glob("*.txt")} for f in folders],
    )


def _sweeps(runs: Sequence[Run], store: Store) -> Iterator[Section]:
    sweeps = defaultdict(list)
    for run in runs:
        if parent := run.data.tags.get(MLFLOW_PARENT_RUN_ID):
            sweeps[parent].append(run)
    for parent, trials in sweeps.items():
        keys = differing([run.data.params for run in trials])
        results = [
            TrialResult(
                {key: _number(run.data.params.get(key, "")) for key in keys},
                run.data.metrics.get("best/bleu"),
                max(
                    (m.step for m in store.client.get_metric_history(run.info.run_id, "dev/bleu")),
                    default=None,
                ),
                OUTCOMES.get(run.info.status, run.info.status.lower()),
            )
            for run in trials
        ]
        yield sweep_section(store.client.get_run(parent).info.run_name, results)


def _number(text: str) -> object:
    """MLflow keeps parameters as text."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _curves(runs: Sequence[Run], store: Store) -> Iterator[Part]:
    """A plot for each stage and dev set, since only there do BLEU and loss compare."""
    groups: dict[tuple[str, str], dict[str, list[Run]]] = defaultdict(dict)
    for run in runs:
        tags = run.data.tags
        if "train/loss" in run.data.metrics and MLFLOW_PARENT_RUN_ID not in tags:
            groups[tags["stage"], tags["dev_set"]].setdefault(str(sorted(_settings(run).items())), []).append(
                run
            )
    for (stage, dev_set), pools in sorted(groups.items()):
        firsts = [min(seeds, key=_seed) for seeds in pools.values()]
        firsts = ([run for run in firsts if "w/o" not in _kind(run)] or firsts)[: len(COLOURS)]
        curves = {
            run.info.run_name: {
                name: store.metric_history(Path(run.data.tags["model"]).parent.name, name)
                for name in CURVES
                if name in run.data.metrics
            }
            for run in firsts
        }
        directions = sorted({way for run in firsts for way in run.data.tags["direction"].split()})
        yield curves_part(f"{STAGES[stage]}, {' and '.join(directions)} (dev set {dev_set[:6]})", curves)
