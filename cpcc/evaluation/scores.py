"""BLEU, chrF and TER for each direction, under the conventions of the paper's scripts (section 5.1).

Throughout, `hypotheses[i]` translates `turns[i]`.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.tokenizers.tokenizer_char import TokenizerChar

from cpcc.data.dialogues import Turn
from cpcc.data.text import read_lines
from cpcc.errors import CpccError

CHARACTER_LANGUAGES = frozenset({"bo", "ja", "km", "ko", "lo", "my", "th", "yue", "zh"})
"""Languages whose words cannot be found without a dictionary, and which are scored by character."""


class Metrics(NamedTuple):
    bleu: BLEU
    chrf: CHRF
    ter: TER


METRICS = Metrics._fields


def metrics(source_language: str, target_language: str) -> Metrics:
    caseless = (source_language, target_language) == ("zh", "en")
    by_character = target_language in CHARACTER_LANGUAGES
    ter = TER(normalized=True, case_sensitive=not caseless, asian_support=target_language == "zh")
    if by_character and target_language != "zh":
        # `asian_support` splits only Han characters, which would leave a Thai sentence as one word.
        ter.tokenizer, ter.tokenizer_signature = TokenizerChar(), "char"  # type: ignore[assignment]
    # `force` silences a warning about a space before the full stop, which BMELD's own English has.
    bleu = BLEU(lowercase=caseless, tokenize="char" if by_character else "13a", force=True)
    return Metrics(bleu, CHRF(lowercase=caseless), ter)


class Scorable(NamedTuple):
    """The turns of one direction that have a reference."""

    places: list[int]
    references: list[str]
    metrics: Metrics

    def pick(self, hypotheses: Sequence[str]) -> list[str]:
        """These turns' translations. As in `references`, an umlaut is one character however saved."""
        return [normalize("NFC", hypotheses[place]) for place in self.places]


def scorable(turns: Sequence[Turn]) -> dict[str, Scorable]:
    """By direction, in order of first appearance."""
    directions: dict[str, Scorable] = {}
    for place, turn in enumerate(turns):
        if turn.reference:
            if turn.direction not in directions:
                chosen = metrics(turn.source_language, turn.target_language)
                directions[turn.direction] = Scorable([], [], chosen)
            directions[turn.direction].places.append(place)
            directions[turn.direction].references.append(normalize("NFC", turn.reference))
    if not directions:
        raise CpccError(
            "no utterance has a reference translation, as in a blind test set; "
            "scoring needs the version of the file that has them"
        )
    return directions


def check_length(hypotheses: Sequence[str], turns: Sequence[Turn], name: object = "hypotheses") -> None:
    if len(hypotheses) != len(turns):
        raise CpccError(
            f"{name}: {len(hypotheses)} lines for {len(turns)} utterances; give one line per utterance, "
            "both directions together, in the order of the dialogue file"
        )


def score(
    turns: Sequence[Turn], hypotheses: Sequence[str], names: Sequence[str] = METRICS
) -> dict[str, dict[str, Any]]:
    """For each direction: the named metrics, their `signatures`, and counts of turns.

    `utterances` were scored, and `unscored` had no reference. A direction with no reference is left out.
    """
    check_length(hypotheses, turns)
    totals = Counter(turn.direction for turn in turns)
    scores = {}
    for direction, test in scorable(turns).items():
        lines = test.pick(hypotheses)
        named = [(name, getattr(test.metrics, name)) for name in names]
        scores[direction] = {
            **{name: metric.corpus_score(lines, [test.references]).score for name, metric in named},
            "signatures": {name: metric.get_signature().format() for name, metric in named},
            "utterances": len(lines),
            "unscored": totals[direction] - len(lines),
        }
    return scores


def bleu(turns: Sequence[Turn], hypotheses: Sequence[str]) -> dict[str, float]:
    """The BLEU of `score` alone, which takes a fraction of the time."""
    check_length(hypotheses, turns)
    return {
        direction: test.metrics.bleu.corpus_score(test.pick(hypotheses), [test.references]).score
        for direction, test in scorable(turns).items()
    }


def read_hypotheses(path: Path, turns: Sequence[Turn]) -> list[str]:
    """A line per turn. An empty line is an empty translation, unless it lies past the last turn."""
    lines = list(read_lines(path))
    while len(lines) > len(turns) and not lines[-1].strip():
        lines.pop()
    check_length(lines, turns, path)
    return lines
