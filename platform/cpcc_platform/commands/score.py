import argparse
import json
from pathlib import Path

from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, score)
    parser.add_argument("file", type=Path, metavar="FILE", help="dialogues with reference translations")
    parser.add_argument(
        "hypotheses", type=Path, metavar="HYPOTHESES", help="a translation per line, in the order of FILE"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def score(args: argparse.Namespace) -> None:
    """Score any system's translations: BLEU, chrF and TER for each direction."""
    from cpcc.data.dialogues import in_file_order
    from cpcc.data.readers import read_dialogues
    from cpcc.evaluation import scores
    from dashboards.tables import score_table

    turns = in_file_order(read_dialogues(args.file))
    found = scores.score(turns, scores.read_hypotheses(args.hypotheses, turns))
    print(json.dumps(found, indent=2) if args.json else score_table(found))
