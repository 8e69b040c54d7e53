#!/usr/bin/env python3
"""Counts what of a message arrives in a model's translation. It shares no code with how cpcc keeps it.

See docs/results.md.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import yaml
from sacrebleu import corpus_bleu, corpus_chrf
from tabulate import tabulate

import cpcc
from cpcc.data.dialogues import Dialogue, in_file_order, single_turns
from cpcc.data.readers import read_dialogues
from cpcc.decoding.translator import Translator

MESSAGES = Path(__file__).with_name("messages.yaml")
WMT_SPAN = re.compile(
    r"NAME-[MFN]|PRS-ORG|\b(?:URL|EMAIL|PHONENUMBER|ALPHANUMERICID|DEVICEID)\b|#[A-Z_]+#"
    r"|https?://\S*\w|[\w.]+@[\w.]+\w|[\u2600-\u27bf\U0001f300-\U0001faff]|[:;]-?[()]"
)
PLAIN_NUMBER = re.compile(r"(?<![\w.,:/-])\d+(?![\w/-]|[.,:]\d)")

Outcome = tuple[str, str, str, str]
"""What is counted, what went missing (or nothing), the message and its translation."""


def written_messages(translator: Translator) -> Iterator[Outcome]:
    for direction, marked in yaml.safe_load(MESSAGES.read_bytes()).items():
        sources = [re.sub(r"[⟦⟧⟪⟫]|\|[\d.,]+", "", message) for message in marked]
        outputs = translator.translate_online(single_turns({direction: [(text, "") for text in sources]}))
        for message, source, output in zip(marked, sources, outputs, strict=True):
            numbers = re.findall(r"⟪(?:[\d.,]+\|)?(.*?)⟫", message)
            yield from _arrivals("spans", re.findall(r"(?s)⟦(.*?)⟧", message), source, output)
            yield from _arrivals("numbers", numbers, source, output)
            if "\n" in source:
                filled = [[bool(line) for line in text.split("\n")] for text in (source, output)]
                yield "layouts", "" if filled[0] == filled[1] else "lines", source, output


def real_chats(dialogues: list[Dialogue], outputs: list[str]) -> Iterator[Outcome]:
    """A plain number stands alone in the message, and the human translator kept its digits too."""
    for turn, output in zip(in_file_order(dialogues), outputs, strict=True):
        kept = Counter(PLAIN_NUMBER.findall(turn.source)) & Counter(
            PLAIN_NUMBER.findall(turn.reference or "")
        )
        yield from _arrivals("spans", WMT_SPAN.findall(turn.source), turn.source, output)
        yield from _arrivals("numbers", list(kept.elements()), turn.source, output)


def _arrivals(kind: str, wanted: list[str], source: str, output: str) -> Iterator[Outcome]:
    for place, text in enumerate(wanted):
        pattern = rf"(?<!\d)(?<!\d[.,]){re.escape(text)}(?![.,]?\d)" if kind == "numbers" else re.escape(text)
        has_arrived = len(re.findall(pattern, output)) > wanted[:place].count(text)
        yield kind, "" if has_arrived else text, source, output


def _scores(dialogues: list[Dialogue], outputs: list[str]) -> str:
    """BLEU without case, and chrF."""
    pairs = defaultdict(list)
    for turn, output in zip(in_file_order(dialogues), outputs, strict=True):
        pairs[turn.direction].append((output, turn.reference or ""))
    sides = {direction: list(zip(*own, strict=True)) for direction, own in sorted(pairs.items())}
    return "; ".join(
        f"{direction} BLEU {corpus_bleu(lines, [references], lowercase=True).score:.2f} without case, "
        f"chrF {corpus_chrf(lines, [references]).score:.2f}"
        for direction, (lines, references) in sides.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model folder for English and German")
    parser.add_argument("--chats", type=Path, help="real chats with references, such as WMT24's")
    parser.add_argument("--capitals", type=Path, help="dialogues to score as they are, and in capitals")
    parser.add_argument("--show", action="store_true", help="print every translation that is counted")
    args = parser.parse_args()
    translator = cpcc.load(args.model)
    outcomes = {"written": list(written_messages(translator))}
    if args.chats:
        outputs = translator.translate_online(dialogues := read_dialogues(args.chats))
        outcomes["chats"] = list(real_chats(dialogues, outputs))
        print("Chats:", _scores(dialogues, outputs))
    rows = []
    for name, found in outcomes.items():
        shown = dict.fromkeys(outcome[1:] for outcome in found if args.show or outcome[1])
        print(*(f"{f'LOST {lost}: ' * bool(lost)}{a!r} -> {b!r}" for lost, a, b in shown), sep="\n")
        arrived = Counter(kind for kind, lost, *_ in found if not lost)
        rows += [(name, kind, arrived[kind], n) for kind, n in Counter(kind for kind, *_ in found).items()]
    print(tabulate(rows, ["Messages", "What", "Arrived", "Of"], "github"))
    if args.capitals:
        plain = read_dialogues(args.capitals)
        shouted = [Dialogue(d.id, tuple(replace(t, source=t.source.upper()) for t in d.turns)) for d in plain]
        for name, dialogues in ("As typed", plain), ("In capitals", shouted):
            print(f"{name}:", _scores(dialogues, translator.translate_online(dialogues)))


if __name__ == "__main__":
    main()
