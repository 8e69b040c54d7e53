import argparse
import json
from pathlib import Path

from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command
from cpcc_platform.commands.compare import add_result_options, named_files


def register(commands: Commands) -> None:
    about = "Have people rate systems' translations, on blinded sheets."
    ratings = commands.add_parser("ratings", help=about, description=about)
    steps = ratings.add_subparsers(title="steps", metavar="STEP", required=True)

    parser = add_command(steps, write)
    parser.add_argument("file", type=Path, metavar="FILE", help="the dialogues")
    parser.add_argument(
        "systems", nargs="+", metavar="NAME=HYPOTHESES", help="a system's name and its translations of FILE"
    )
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--direction", help="rate only this one, such as zh-en (default: each of them)")
    parser.add_argument("--examples", type=int, default=200, help="a direction (default: %(default)s)")
    parser.add_argument("--raters", type=int, default=3, help="each gets a sheet (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="for sampling and order (default: %(default)s)")
    options.add_columns(parser)

    parser = add_command(steps, read)
    parser.add_argument("key", type=Path, metavar="KEY", help="the key.json written with the sheets")
    parser.add_argument("sheets", type=Path, nargs="+", metavar="SHEET", help="filled sheets, saved as CSV")
    add_result_options(parser)


def write(args: argparse.Namespace) -> None:
    """Sample examples, and write a sheet for each rater and the key to them."""
    from cpcc.data.dialogues import in_file_order
    from cpcc.data.readers import read_dialogues
    from cpcc.evaluation.scores import read_hypotheses
    from cpcc.evaluation.sheets import KEY_NAME, SHEETS_FOLDER, write_sheets

    dialogues = read_dialogues(args.file, args.columns)
    turns = in_file_order(dialogues)
    systems = {
        name: read_hypotheses(Path(file).expanduser(), turns)
        for name, file in named_files(args.systems).items()
    }
    write_sheets(args.output, dialogues, systems, args.direction, args.examples, args.raters, args.seed)
    print(f"Give each rater a sheet from {args.output / SHEETS_FOLDER}, and the instructions beside it.")
    print(f"Keep {args.output / KEY_NAME} from them: it names the systems.")


def read(args: argparse.Namespace) -> None:
    """Read the filled sheets, and report scores, significance and Fleiss' kappa."""
    from cpcc.evaluation.comparison import our_systems
    from cpcc.evaluation.ratings import summarise
    from cpcc.evaluation.sheets import read_key, read_sheets
    from dashboards.tables import ratings_table

    key = read_key(args.key)
    found = summarise(key, read_sheets(key, args.sheets), our_systems(args.ours, key.systems))
    print(json.dumps(found, indent=2) if args.json else ratings_table(found))
