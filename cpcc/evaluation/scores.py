"""BLEU, chrF and TER for each direction, under the conventions of the paper's scripts (section 5.1).

Throughout, `hypotheses[i]` translates `turns[i]`.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.tokenizers.tokenizer_char import TokenizerChar

from cpcc.data.dialogues import Turn
from cpcc.data.languages import goes_by_character, language_of, without_variety
from cpcc.data.readers import read_sentences
from cpcc.errors import CpccError


class Metrics(NamedTuple):
    bleu: BLEU
    chrf: CHRF
    ter: TER


METRICS = Metrics._fields


def metrics(source_language: str, target_language: str) -> Metrics:
    source, target = (without_variety(language_of(tag) or tag) for tag in (source_language, target_language))
    caseless = (source, target) == ("zh", "en")
    by_character = goes_by_character(target_language)
    ter = TER(normalized=True, case_sensitive=not caseless, asian_support=by_character and target == "zh")
    if by_character and target != "zh":
        # `asian_support` splits only Han characters, which would leave a Thai sentence as one word.
        ter.tokenizer, ter.tokenizer_signature = TokenizerChar(), "char"  # type: ignore[assignment]
    # `force` silences a warning about a space before the full stop, which BMELD's own English has.
    bleu = BLEU(lowercase=caseless, tokenize="char" if by_character else "13a", force=True)
    return Metrics(bleu, CHRF(lowercase=caseless), ter)


class Scorable(NamedTuple):
    """The turns of one direction that have a reference."""

    places: list[int]
    references: list[tuple[str, ...]]
    """Those of each turn."""
    metrics: Metrics

    @property
    def streams(self) -> list[Any]:
        """The references as sacreBLEU takes them: all the first ones, then the second, with None in gaps."""
        return list(zip_longest(*self.references))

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
            references = (turn.reference, *turn.more_references)
            directions[turn.direction].references.append(tuple(normalize("NFC", r) for r in references))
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
            **{name: metric.corpus_score(lines, test.streams).score for name, metric in named},
            "signatures": {name: metric.get_signature().format() for name, metric in named},
            "utterances": len(lines),
            "unscored": totals[direction] - len(lines),
        }
    return scores


def bleu(turns: Sequence[Turn], hypotheses: Sequence[str]) -> dict[str, float]:
    """The BLEU of `score` alone, which takes a fraction of the time."""
    check_length(hypotheses, turns)
    return {
        direction: test.metrics.bleu.corpus_score(test.pick(hypotheses), test.streams).score
        for direction, test in scorable(turns).items()
    }


def read_hypotheses(path: Path, turns: Sequence[Turn]) -> list[str]:
    """A line per turn. An empty line is an empty translation, unless it lies past the last turn."""
    lines = read_sentences(path)
    while len(lines) > len(turns) and not lines[-1].strip():
        lines.pop()
    check_length(lines, turns, path)
    return lines
