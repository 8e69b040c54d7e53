"""`cpcc evaluate`."""

import argparse
import json
from pathlib import PurePath

from cpcc.errors import CpccError
from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, evaluate)
    parser.add_argument(
        "model", nargs="?", metavar="MODEL", help="a model folder or run (default: the sample's)"
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="dialogues with reference translations")
    parser.add_argument("--inverse", metavar="MODEL", help="the partner of a one-direction model")
    parser.add_argument(
        "--history-bleu", action="store_true", help="add BLEU with shuffled and empty history"
    )
    # Not the jobs' `train`, which would name data to train the sample's model on.
    parser.add_argument(
        "--train",
        dest="trained_on",
        nargs="+",
        metavar="FILE",
        help="also score without the utterances of these dialogues",
    )
    options.add_columns(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    options.add_job_options(parser, "training workers, if the sample's model has to be trained first")


def evaluate(args: argparse.Namespace) -> None:
    """Score a model on dialogues, online and with reference history, and measure its use of the history."""
    from cpcc.data.contrasts import read_contrasts
    from cpcc.data.dialogues import in_file_order
    from cpcc.evaluation.summary import seen_turns
    from cpcc.spec import check_directions, load_spec
    from cpcc_platform import dialogue_sets, plans
    from cpcc_platform.storage import Location, digest, resolve_root

    config, root = options.config_from(args), resolve_root(args.root)
    if args.model and not args.file:
        raise CpccError("give the dialogues to score the model on: cpcc evaluate MODEL FILE")
    file = args.file or str(config.data.test)
    columns = config.data.columns
    [dialogues] = dialogue_sets.read_with_references([file], columns)
    contrasts = read_contrasts(Location(file).fetch(), columns)
    train = args.trained_on or (() if args.model else config.data.train)
    trained_on = [dialogue for path in train for dialogue in dialogue_sets.read(path, columns)]
    seen = seen_turns(dialogues, trained_on) if train else None
    plan = None if args.model else plans.plan_finetuning(config, root)
    models = [plans.find_model(name, root) for name in (args.model, args.inverse) if name]
    if models:
        served = [direction for model in models for direction in load_spec(model.fetch()).directions]
        check_directions(served, in_file_order(dialogues))

    from cpcc_platform import cluster, pipeline
    from cpcc_platform.evaluation import Test
    from cpcc_platform.resources import Share
    from cpcc_platform.tracking import Tracking
    from dashboards.evaluation import evaluation_tables

    with cluster.connect():
        if plan:
            pipeline.train_and_test(plan, args.workers)
            models = [plan.model]
        stored = dialogue_sets.store(dialogues, root)
        # Equal labels in MLflow mean equal tests.
        label = (
            f"{PurePath(Location(file).name).stem}-{digest(stored.name, config.search, seen, contrasts)[:6]}"
        )
        test = Test(root, tuple(models), stored, label, config.search, args.history_bleu, seen, contrasts)
        scores = test.run(Share.of_cluster(1), Tracking(root)).scores
    print(
        json.dumps(scores, indent=2)
        if args.json
        else f"{evaluation_tables(scores)}\n\nTranslations: {test.location}"
    )
