"""Everything that is measured of one model on one test set."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cpcc.data.contrasts import Contrast
from cpcc.data.dialogues import Dialogue, in_file_order
from cpcc.decoding.translator import Translator
from cpcc.evaluation.contrastive import contrastive_accuracy
from cpcc.evaluation.history import histories, history_losses
from cpcc.evaluation.scores import METRICS, bleu, score
from cpcc.evaluation.summary import summarise


class Evaluation(NamedTuple):
    scores: dict[str, dict[str, Any]]
    """By direction: the online scores, those with `reference_history`, and the use of the history."""
    translations: dict[str, list[str]]
    """`online` and with `reference` history: a line for each turn, in file order."""


def evaluate(
    translator: Translator,
    dialogues: Sequence[Dialogue],
    history_bleu: bool = False,
    seen: Collection[int] | None = None,
    contrasts: Sequence[Contrast] = (),
    metrics: Sequence[str] = METRICS,
) -> Evaluation:
    """`history_bleu` adds BLEU with shuffled and with empty history, at two more translations' cost."""
    turns = in_file_order(dialogues)
    online = translator.translate_online(dialogues)
    given = {
        name: translator.translate(messages) if translator.reads_history else online
        for name, messages in histories(dialogues).items()
        if history_bleu or name == "true"
    }
    scores = summarise(dialogues, online, seen, metrics)
    with_references = scores if given["true"] == online else score(turns, given["true"], metrics)
    bleus = {name: bleu(turns, lines) for name, lines in given.items()} if history_bleu else {}
    for direction, found in scores.items():
        found["history"] = "online"
        found["reference_history"] = {name: with_references[direction][name] for name in metrics}
        found |= history_losses(translator, dialogues, direction)
        if contrasts:
            found["contrastive"] = contrastive_accuracy(translator, dialogues, contrasts, direction)
        if history_bleu:
            found["history_bleu"] = {name: values[direction] for name, values in bleus.items()}
    lines = {"online": online, "reference": given["true"]}
    return Evaluation(scores, {name: [" ".join(t.split()) for t in texts] for name, texts in lines.items()})
