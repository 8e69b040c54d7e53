import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from cpcc.errors import CpccError
from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, compare)
    parser.add_argument("file", type=Path, metavar="FILE", help="dialogues with reference translations")
    parser.add_argument(
        "systems",
        nargs="+",
        metavar="NAME=HYPOTHESES[,SEED2...]",
        help="a system's name and its translations of FILE, a file for each training seed",
    )
    options.add_columns(parser)
    add_result_options(parser)
    vectors = parser.add_mutually_exclusive_group()
    vectors.add_argument(
        "--train", type=Path, metavar="FILE", help="add coherence, on word2vec trained on these dialogues"
    )
    vectors.add_argument(
        "--vectors", type=Path, metavar="FILE", help="add coherence, on these vectors in word2vec format"
    )
    parser.add_argument("--paper", choices=["base", "big"], help="show the paper's figures for this size")


def add_result_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ours",
        action="append",
        metavar="NAME",
        help="test this system against the best of the others; repeatable (default: cpcc and cpcc-paper)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def named_files(arguments: Sequence[str]) -> dict[str, str]:
    systems = {}
    for argument in arguments:
        name, _, files = argument.partition("=")
        if not name.strip() or not all(files.split(",")):
            raise CpccError(f"'{argument}' must name a system and its translations, as in mine=mine.txt")
        if name in systems:
            raise CpccError(f"two systems are named '{name}'; give each its own name")
        systems[name] = files
    return systems


def compare(args: argparse.Namespace) -> None:
    """Compare systems' translations: BLEU, TER and coherence, with intervals and significance."""
    from cpcc.data.dialogues import in_file_order
    from cpcc.data.readers import read_dialogues
    from cpcc.evaluation import coherence, comparison
    from cpcc.evaluation.scores import read_hypotheses
    from dashboards.tables import comparison_tables

    dialogues = read_dialogues(args.file, args.columns)
    turns = in_file_order(dialogues)
    systems = {
        name: [read_hypotheses(Path(file).expanduser(), turns) for file in files.split(",")]
        for name, files in named_files(args.systems).items()
    }
    ours = comparison.our_systems(args.ours, systems)
    vectors = None
    if args.train:
        vectors = coherence.train_vectors(read_dialogues(args.train, args.columns))
    elif args.vectors:
        vectors = coherence.load_vectors(args.vectors, dialogues)
    found = comparison.compare(dialogues, systems, ours, vectors)
    print(json.dumps(found, indent=2) if args.json else comparison_tables(found, args.paper))
