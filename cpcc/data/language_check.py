"""Refusing a dialogue file whose text is plainly not in the languages that it names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import py3langid

from cpcc.data.cleaning import in_wrong_script
from cpcc.data.dialogues import Turn
from cpcc.errors import CpccError

# People do switch language for a message or two, so a little text proves nothing.
FEWEST_MESSAGES = 5
FEWEST_CHARACTERS = 100
IDENTIFIED_CHARACTERS = 5000


def check_languages(turns: Iterable[Turn], path: Path) -> None:
    texts = defaultdict(list)
    for turn in turns:
        texts[turn.source_language].append(turn.source)
        if turn.reference:
            texts[turn.target_language].append(turn.reference)
    for language, messages in texts.items():
        wrong = [message for message in messages if in_wrong_script(message, language)]
        if len(wrong) >= FEWEST_MESSAGES and len(wrong) > len(messages) / 2:
            raise CpccError(
                f"{path}: {len(wrong):,} of the {len(messages):,} texts marked '{language}' are in another "
                f"script, such as {wrong[0][:40]!r}. Check the languages, and the order of the columns."
            )
    samples = {language: " ".join(messages)[:IDENTIFIED_CHARACTERS] for language, messages in texts.items()}
    if len(samples) != 2 or min(map(len, samples.values())) < FEWEST_CHARACTERS:
        return
    first, second = samples
    if [py3langid.classify(sample)[0] for sample in samples.values()] == [second, first]:
        raise CpccError(
            f"{path}: the text marked '{first}' is in '{second}', and the other way round. "
            "Swap the names of the two language columns, or of source and reference."
        )
