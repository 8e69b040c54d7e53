"""The flags that jobs share, and the settings they stand for. It imports little, for a quick `--help`."""

import argparse
from typing import TYPE_CHECKING, Any

from cpcc.errors import CpccError
from cpcc.model.registry import LATENTS, SYSTEMS

if TYPE_CHECKING:
    from cpcc.config import Config

FLAG_KEYS = {
    "parallel": "data.parallel",
    "languages": "data.languages",
    "train": "data.train",
    "dev": "data.dev",
    "test": "data.test",
    "columns": "data.columns",
    "system": "model.system",
    "direction": "direction",
    "init": "finetune.init",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def columns(text: str) -> dict[str, str]:
    from cpcc.data.fields import checked_columns

    assignments = [item.partition("=") for item in text.split(",")]
    if not all(column.strip() for _, _, column in assignments):
        raise argparse.ArgumentTypeError("write FIELD=COLUMN, as in dialogue=ticket,source=body")
    try:
        return checked_columns({field: column for field, _, column in assignments})
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


class _Merge(argparse.Action):
    """A repeated flag adds to the mapping."""

    def __call__(self, parser: Any, args: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        setattr(args, self.dest, getattr(args, self.dest) | values)


def add_columns(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--columns",
        type=columns,
        action=_Merge,
        default={},
        metavar="FIELD=COLUMN,...",
        help="your own column names, as in dialogue=ticket,source=body or, in parallel text, en=English,de=3",
    )


def add_glossary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--glossary", metavar="FILE", help="a table of terms, with a column for each language"
    )


def add_root(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--root", help="the folder or URI of the results (default: CPCC_ROOT, or ~/cpcc-runs)"
    )
    parser.add_argument(
        "--tracking-uri",
        metavar="URI",
        help="an MLflow server, for runs and models (default: MLFLOW_TRACKING_URI, or SQLite in the root)",
    )


def add_set(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting; repeatable (`cpcc settings` lists them)",
    )


def add_job_options(parser: argparse.ArgumentParser, workers: str) -> None:
    add_root(parser)
    add_set(parser)
    parser.add_argument("--workers", type=positive, metavar="N", help=workers)
    parser.epilog = f"Systems: {', '.join(SYSTEMS)}. The default is cpcc."


def add_recipe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--recipe", help="small, t5, paper, paper-big, demo or a YAML file (default: base, for a GPU)"
    )


def add_data_options(parser: argparse.ArgumentParser) -> None:
    data = parser.add_argument_group("data (with none, the synthetic sample and the demo recipe)")
    data.add_argument(
        "--parallel", nargs="+", metavar="PATH", help="parallel text: files, folders or patterns"
    )
    data.add_argument(
        "--languages", nargs=2, metavar="CODE", help="its languages, if its names do not give them"
    )
    data.add_argument("--train", nargs="+", metavar="FILE", help="training dialogues")
    data.add_argument("--dev", metavar="FILE", help="dialogues that select the best checkpoint")
    data.add_argument("--test", metavar="FILE", help="dialogues to score the fine-tuned model on")
    add_columns(data)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the run's name (default: made from its settings and data)")
    parser.add_argument("--direction", metavar="XX-YY", help="train for one direction, in place of both")


def add_finetuning_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--system", choices=SYSTEMS, help="the chat system (default: cpcc)")
    parser.add_argument(
        "--without", nargs="+", choices=[*LATENTS, "all"], help="latents to leave out (Table 3)"
    )
    parser.add_argument(
        "--init",
        metavar="MODEL",
        help="a model folder, a run, or a Marian or T5 model from Hugging Face, in place of pretraining",
    )


def config_from(args: argparse.Namespace) -> "Config":
    """The recipe, then the flags, then `--set`."""
    from cpcc.config import Config
    from cpcc.data import sample
    from cpcc_platform import settings

    given = vars(args)
    values: dict[str, Any] = settings.read_recipe(args.recipe) if given.get("recipe") else {}
    values |= settings.flatten({key: given[flag] for flag, key in FLAG_KEYS.items() if given.get(flag)})
    if given.get("without"):
        values["model.latents"] = [name for name in LATENTS if not {name, "all"} & set(args.without)]
    values |= settings.flatten(settings.parse_assignments(given.get("set", ())))
    if not any(values.get(f"data.{name}") for name in sample.SampleFiles._fields):
        files = {f"data.{name}": str(path) for name, path in sample.files()._asdict().items()}
        values = ({} if given.get("recipe") else settings.read_recipe("demo")) | values | files
    config = settings.build(Config, values)
    if given.get("without") and not config.model.system.startswith("cpcc"):
        raise CpccError(f"--without: {config.model.system} has none of those latents; use cpcc or cpcc-paper")
    return config
