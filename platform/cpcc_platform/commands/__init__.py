"""The commands. Each module has a `register`, and imports heavy libraries only once a command runs."""

import argparse
from collections.abc import Callable
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(commands: Commands, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
    """Adds a command that takes its name and help from the function that runs it."""
    description = run.__doc__ or ""
    parser = commands.add_parser(run.__name__, help=description.partition("\n")[0], description=description)
    parser.set_defaults(run=run)
    return parser
