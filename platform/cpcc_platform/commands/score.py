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
    parser.add_argument(
        "--train",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="also score without the utterances of these dialogues",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def score(args: argparse.Namespace) -> None:
    """Score any system's translations: BLEU, chrF, TER, spans kept and term consistency."""
    from cpcc.data.dialogues import in_file_order
    from cpcc.data.readers import read_dialogues
    from cpcc.evaluation.scores import read_hypotheses
    from cpcc.evaluation.summary import seen_turns, summarise
    from dashboards.tables import score_table

    dialogues = read_dialogues(args.file)
    translations = read_hypotheses(args.hypotheses, in_file_order(dialogues))
    seen = args.train and seen_turns(dialogues, [d for path in args.train for d in read_dialogues(path)])
    found = summarise(dialogues, translations, seen)
    print(json.dumps(found, indent=2) if args.json else score_table(found))
