"""`cpcc translate`."""

import argparse
import sys
from pathlib import Path

from cpcc.errors import CpccError
from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, translate)
    parser.add_argument("model", metavar="MODEL", help="a model folder or run")
    parser.add_argument("file", type=Path, metavar="FILE", help="dialogues, or plain lines with --direction")
    parser.add_argument(
        "--direction", metavar="XX-YY", help="FILE holds plain lines, to translate one by one"
    )
    parser.add_argument("--inverse", metavar="MODEL", help="the partner of a one-direction model")
    options.add_root(parser)
    options.add_set(parser)


def translate(args: argparse.Namespace) -> None:
    """Print a translation for each utterance, in file order. References are never read."""
    from cpcc.config import Config
    from cpcc.data.dialogues import single_turns
    from cpcc.data.readers import NotDialoguesError, read_dialogues
    from cpcc.data.text import read_lines
    from cpcc.decoding.translator import Translator
    from cpcc_platform import plans, settings
    from cpcc_platform.storage import resolve_root

    values = settings.parse_assignments(args.set) | {"direction": args.direction}
    config, root = settings.build(Config, values), resolve_root(args.root)
    folders = [plans.find_model(name, root).fetch() for name in (args.model, args.inverse) if name]
    if config.direction:
        dialogues = single_turns({config.direction: [(line, "") for line in read_lines(args.file)]})
    else:
        try:
            dialogues = read_dialogues(args.file)
        except NotDialoguesError as error:
            raise CpccError(f"{error} For plain lines, give --direction, such as en-de.") from None
    lines = Translator.load(folders, config.search).translate_online(dialogues)
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
