"""`cpcc prepare`, `pretrain`, `finetune` and `demo`."""

import argparse
import json
import shlex
import sys
from typing import Any

from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command

WORKERS = "training workers (default: one for each GPU or core that the batch can keep busy)"


def register(commands: Commands) -> None:
    parsers = {run: add_command(commands, run) for run in (demo, prepare, pretrain, finetune)}
    for run, parser in parsers.items():
        options.add_job_options(parser, "ignored: Ray Data uses every CPU" if run is prepare else WORKERS)
    for run in (prepare, pretrain, finetune):
        options.add_recipe(parsers[run])
        options.add_data_options(parsers[run])
    for run in (pretrain, finetune):
        options.add_model_options(parsers[run])
    options.add_finetuning_options(parsers[finetune])
    parsers[finetune].add_argument("--json", action="store_true", help="print the test scores as JSON")
    parsers[demo].set_defaults(name="demo", json=False)


def prepare(args: argparse.Namespace) -> None:
    """Clean and pack parallel text, and check and store dialogues. Training does this itself if needed."""
    from cpcc_platform import cluster, plans, preparation
    from cpcc_platform.storage import resolve_root

    plan = plans.plan_pretraining(options.config_from(args), resolve_root(args.root))
    if plan.corpus:
        with cluster.connect():
            preparation.prepare(plan.config.data, plan.root)
    print(plan.corpus or plan.root / "dialogues")


def pretrain(args: argparse.Namespace) -> None:
    """Train a sentence-level model on parallel text. Run it again to resume."""
    from cpcc_platform import plans
    from cpcc_platform.storage import resolve_root

    plan = plans.plan_pretraining(options.config_from(args), resolve_root(args.root), args.name)
    from cpcc_platform import pipeline

    pipeline.train_and_test(plan, args.workers)
    print(plan.model)


def finetune(args: argparse.Namespace) -> None:
    """Fine-tune a chat system on dialogues, pretraining first if needed. Run it again to resume."""
    _finetune(args)


def demo(args: argparse.Namespace) -> None:
    """Run the whole job on a small synthetic English-German sample."""
    from cpcc.data import sample
    from cpcc.data.readers import read_dialogues
    from dashboards.evaluation import dialogue_text

    plan, evaluation = _finetune(args)
    dialogue = read_dialogues(sample.files().test)[0]
    print("\nA test dialogue from the synthetic sample:\n")
    print(dialogue_text(dialogue, evaluation.translations["online"]))
    print(f"\nTo compare runs in MLflow: {sys.argv[0]} ui --root {shlex.quote(str(plan.root))}")


def _finetune(args: argparse.Namespace) -> Any:
    from cpcc_platform import plans
    from cpcc_platform.storage import resolve_root

    plan = plans.plan_finetuning(options.config_from(args), resolve_root(args.root), args.name)
    from cpcc_platform import pipeline
    from dashboards.evaluation import evaluation_tables

    evaluation = pipeline.train_and_test(plan, args.workers)
    scores = evaluation.scores if evaluation else {}
    print(
        json.dumps(scores, indent=2)
        if args.json
        else f"{evaluation_tables(scores)}\n\nModel: {plan.model}"
        if scores
        else plan.model
    )
    return plan, evaluation
