import argparse
import json
from pathlib import Path

from cpcc_platform import options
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
    options.add_glossary(parser)
    options.add_columns(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")


def score(args: argparse.Namespace) -> None:
    """Score any system's translations: BLEU, chrF, TER, spans kept, term consistency and a glossary."""
    from cpcc.data.dialogues import in_file_order
    from cpcc.data.readers import read_dialogues
    from cpcc.data.steering import Steering
    from cpcc.evaluation.scores import read_hypotheses
    from cpcc.evaluation.summary import seen_turns, summarise
    from dashboards.tables import score_table

    dialogues = read_dialogues(args.file, args.columns)
    translations = read_hypotheses(args.hypotheses, in_file_order(dialogues))
    trained_on = [dialogue for path in args.train or () for dialogue in read_dialogues(path, args.columns)]
    seen = seen_turns(dialogues, trained_on) if args.train else None
    directions = {turn.direction for turn in in_file_order(dialogues) if turn.reference}
    glossaries = Steering.read(directions, args.glossary).glossaries
    found = summarise(dialogues, translations, seen, glossaries=glossaries)
    print(json.dumps(found, indent=2) if args.json else score_table(found))
