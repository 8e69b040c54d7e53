"""The `cpcc` command."""

import argparse
import logging
import pkgutil
import signal
import sys
from collections.abc import Sequence

from cpcc.errors import CpccError
from cpcc_platform import commands


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cpcc", description="Train, tune and evaluate models that translate bilingual chats."
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        pkgutil.resolve_name(f"{module.name}:register")(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    args = build_parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    for package in ("cpcc", "cpcc_platform"):
        logging.getLogger(package).setLevel(logging.INFO)
    # `ray job stop` sends SIGTERM, which should clean up as Ctrl-C does.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        args.run(args)
    except (CpccError, OSError) as error:
        sys.exit(f"cpcc: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
