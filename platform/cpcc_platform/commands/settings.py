"""`cpcc settings`."""

import argparse

from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    add_command(commands, settings)


def settings(args: argparse.Namespace) -> None:
    """List every setting that a recipe or --set can change."""
    from dashboards.settings import settings_page

    print(settings_page())
