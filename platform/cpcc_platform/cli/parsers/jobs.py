"""The commands that train, alone or in sweeps and studies."""

import argparse
from pathlib import Path

from cpcc.systems import LATENTS, SYSTEMS
from cpcc_platform.cli import options
from cpcc_platform.cli.options import Commands, add_command

WORKERS = "training workers (default: one for each GPU or core that the batch can keep busy)"
RUNS = "runs at a time; more than there are GPUs share them (default: one for each GPU or core)"


def register(commands: Commands) -> None:
    _register_training(commands)
    _register_sweep(commands)
    _register_study(commands)


def _register_training(commands: Commands) -> None:
    demo = add_command(
        commands, "train:demo", "Run the whole job on a small synthetic English-German sample."
    )
    options.add_job_options(demo, WORKERS)
    demo.add_argument("--name", default="demo", help="the run's name (default: %(default)s)")
    demo.set_defaults(json=False)

    about = "Clean and pack parallel text, and check and store dialogues. Training does this if needed."
    _add_inputs(add_command(commands, "train:prepare", about), "ignored: Ray Data uses every CPU")

    about = "Train a sentence-level model on parallel text. Run it again to resume."
    pretrain = add_command(commands, "train:pretrain", about)
    _add_inputs(pretrain, WORKERS)
    _add_run_options(pretrain)

    about = "Fine-tune a chat system on dialogues, pretraining first if needed. Run it again to resume."
    finetune = add_command(commands, "train:finetune", about)
    _add_finetuning_options(finetune, WORKERS)
    finetune.add_argument("--json", action="store_true", help="print the test scores as JSON")


def _register_sweep(commands: Commands) -> None:
    about = "Search fine-tuning settings against the dev set, on Ray Tune. Run it again to resume."
    parser = add_command(commands, "experiments:sweep", about)
    _add_finetuning_options(parser, RUNS)
    parser.add_argument(
        "--vary",
        action="append",
        metavar="KEY=VALUES",
        help="A,B,C or, with Optuna, LOW..HIGH; repeatable (default: context length and latent size)",
    )
    parser.add_argument(
        "--optuna",
        type=options.positive,
        metavar="TRIALS",
        help="search with Optuna and ASHA, in place of a grid",
    )


def _register_study(commands: Commands) -> None:
    about = "Train and compare every system, and write the paper's tables. Run it again to resume."
    parser = add_command(commands, "experiments:reproduce", about)
    options.add_job_options(parser, RUNS)
    parser.add_argument(
        "--recipe", help="paper, one-gpu (the default, given data), quick, two-cores, demo or a YAML file"
    )
    parser.add_argument(
        "--data", type=Path, default=Path("data"), metavar="DIR", help="holds the recipe's corpora"
    )
    _add_data_options(parser)
    parser.add_argument(
        "--systems", nargs="+", metavar="NAME", help=f"in place of the recipe's: {', '.join(SYSTEMS)}"
    )
    parser.add_argument("--seeds", nargs="+", type=int, metavar="N", help="in place of the recipe's")


def _add_inputs(parser: argparse.ArgumentParser, workers: str) -> None:
    options.add_job_options(parser, workers)
    parser.add_argument(
        "--recipe",
        help="tiny, small, t5, nllb, paper, paper-big, demo or a YAML file (default: base, for a GPU)",
    )
    _add_data_options(parser)


def _add_data_options(parser: argparse.ArgumentParser) -> None:
    data = parser.add_argument_group("data (with none, the synthetic sample and the demo recipe)")
    data.add_argument(
        "--parallel", nargs="+", metavar="PATH", help="parallel text: files, folders or patterns"
    )
    data.add_argument(
        "--languages", nargs="+", metavar="CODE", help="its languages, if its names do not give them"
    )
    data.add_argument("--train", nargs="+", metavar="FILE", help="training dialogues")
    data.add_argument("--dev", nargs="+", metavar="FILE", help="dialogues that select the best checkpoint")
    data.add_argument("--test", nargs="+", metavar="FILE", help="dialogues to score the fine-tuned model on")
    options.add_columns(data)


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the run's name (default: made from its settings and data)")
    parser.add_argument(
        "--direction", nargs="+", metavar="XX-YY", help="train only these (default: all that the data has)"
    )


def _add_finetuning_options(parser: argparse.ArgumentParser, workers: str) -> None:
    _add_inputs(parser, workers)
    _add_run_options(parser)
    parser.add_argument("--system", choices=SYSTEMS, help="the chat system (default: cpcc)")
    parser.add_argument(
        "--without", nargs="+", choices=[*LATENTS, "all"], help="latents to leave out (Table 3)"
    )
    parser.add_argument(
        "--init",
        metavar="MODEL",
        help="a model folder, a run, or a public model such as NLLB-200, in place of pretraining",
    )
