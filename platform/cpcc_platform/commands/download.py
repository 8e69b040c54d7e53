"""`cpcc download`."""

import argparse
from pathlib import Path

from cpcc_platform.commands import Commands, add_command
from cpcc_platform.corpora import DIALOGUES, PARALLEL_TEXT


def register(commands: Commands) -> None:
    parser = add_command(commands, download)
    parser.add_argument(
        "names", nargs="+", choices=[*DIALOGUES, *PARALLEL_TEXT], metavar="NAME", help="any of: %(choices)s"
    )
    parser.add_argument(
        "--to", type=Path, default=Path("data"), metavar="DIR", help="NAME goes in DIR/NAME (default: data)"
    )


def download(args: argparse.Namespace) -> None:
    """Fetch public dialogues, or the paper's parallel text."""
    from cpcc_platform.download import download_corpora

    download_corpora(args.names, args.to)
