"""`cpcc prepare`, `pretrain`, `finetune` and `demo`."""

import argparse
import json
import shlex
import sys
from typing import Any

from cpcc.data import sample
from cpcc.data.readers import read_dialogues
from cpcc_platform.cli.configuring import config_from
from cpcc_platform.data import preparation
from cpcc_platform.storage.location import resolve_root
from cpcc_platform.training import plans
from dashboards.evaluation import dialogue_text, evaluation_tables


def prepare(args: argparse.Namespace) -> None:
    from cpcc_platform.cluster import connection

    plan = plans.plan_pretraining(config_from(args), resolve_root(args.root))
    if plan.corpus:
        with connection.connect():
            preparation.prepare(plan.config.data, plan.root)
    print(plan.corpus or plan.root / "dialogues")


def pretrain(args: argparse.Namespace) -> None:
    plan = plans.plan_pretraining(config_from(args), resolve_root(args.root), args.name)
    from cpcc_platform import pipeline

    pipeline.train_and_test(plan, args.workers)
    print(plan.model)


def finetune(args: argparse.Namespace) -> None:
    _finetune(args)


def demo(args: argparse.Namespace) -> None:
    plan, evaluation = _finetune(args)
    dialogue = read_dialogues(sample.files().test)[0]
    print("\nA test dialogue from the synthetic sample:\n")
    print(dialogue_text(dialogue, evaluation.translations["online"]))
    program = [sys.executable, "-m", "cpcc_platform"] if sys.argv[0].endswith("__main__.py") else sys.argv[:1]
    print(f"\nTo compare runs in MLflow: {shlex.join([*program, 'ui', '--root', str(plan.root)])}")


def _finetune(args: argparse.Namespace) -> Any:
    plan = plans.plan_finetuning(config_from(args), resolve_root(args.root), args.name)
    from cpcc_platform import pipeline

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
