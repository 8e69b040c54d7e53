"""The flags that several commands share. Like the parsers, it imports little, for a quick `--help`."""

import argparse
from typing import Any

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def add_command(commands: Commands, handler: str, description: str) -> argparse.ArgumentParser:
    """`handler` is `MODULE:FUNCTION` in `commands/`, and the function gives the command its name."""
    summary = description.partition("\n")[0]
    parser = commands.add_parser(handler.partition(":")[2], help=summary, description=description)
    parser.set_defaults(handler=f"cpcc_platform.cli.commands.{handler}")
    return parser


def add_group(commands: Commands, name: str, description: str) -> Commands:
    """A command that has commands of its own, as `cluster` has `start`."""
    parser = commands.add_parser(name, help=description, description=description)
    return parser.add_subparsers(title="actions", metavar="ACTION", required=True)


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


def add_public_languages(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--languages",
        nargs="+",
        default=(),
        metavar="CODE",
        help="those that a public model is to translate between (default: any FILE's)",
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
