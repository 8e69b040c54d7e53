"""`cpcc report`."""

import argparse

from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, report)
    options.add_root(parser)
    parser.add_argument(
        "--output", metavar="PAGE", help="the file to write (default: report.html in the root)"
    )


def report(args: argparse.Namespace) -> None:
    """Write one offline HTML page that compares the tracked runs, and log it to MLflow."""
    from cpcc_platform.reporting import write_report
    from cpcc_platform.storage import Location, resolve_root
    from cpcc_platform.tracking import Tracking

    root = resolve_root(args.root)
    output = Location(args.output) if args.output else root / "report.html"
    write_report(Tracking(root), output)
    print(output)
