"""Which lesson each training example gets, if any."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import regex

from cpcc.data.dialogues import Turn, languages_in
from cpcc.data.wording.cues import Cues, KnownCues, Pair, history_cues
from cpcc.data.wording.genders import nouns_by_gender
from cpcc.data.wording.grammar import FORMS, Form, grammar_of
from cpcc.data.wording.lexicon import Lexicon
from cpcc.examples.contexts import Message
from cpcc.examples.lessons.pronouns import replaceable_phrases, with_pronoun
from cpcc.examples.lessons.terms import TermLessons
from cpcc.examples.marked_pairs import MarkedPair

MIN_EXAMPLES = 100
"""With fewer sentences of a kind, a model would not learn to follow its cue."""
PRONOUN_SHARE = 0.8
"""Of the examples whose noun phrase can become a pronoun."""
GLOSSARY_SHARE, MEMORY_SHARE, TERM_SHARE = 0.12, 0.15, 0.3
"""Of the other examples."""
MADE_UP_SWAPS, REAL_SWAPS = 0.7, 0.3
"""How often a term is swapped, with a cue that is made up and with one from a real history or memory."""
STRAY_FORM_SHARE = 0.1
"""Of the references that address nobody, those that get any form as their cue, as they may in use."""
STRAY_GENDER_SHARE = 0.4
"""Of the real cues whose pronoun is not in the reference, those that stay, as in `it takes two days`."""


class Teacher:
    def __init__(
        self, pairs: Mapping[str, Sequence[Pair]], lexicons: Mapping[str, Lexicon], own: Sequence[Turn]
    ) -> None:
        """Both mappings are by direction. The user's `own` turns show which form of address is usual."""
        self._terms = {d: TermLessons(pairs[d], languages_in(d), lexicons[d]) for d in pairs}
        self._pronoun_pairs = {
            d: sum(bool(replaceable_phrases(pair, languages_in(d))) for pair in pairs[d]) for d in pairs
        }
        self._forms: dict[str, Counter[Form | None]] = {}
        common_words: dict[str, frozenset[str]] = defaultdict(frozenset)
        for direction in pairs:
            source, target = languages_in(direction)
            common_words[source] |= self._terms[direction].common_words
            if (grammar := grammar_of(target)).address:
                forms = self._forms.setdefault(target, Counter())
                forms.update(grammar.form_of(pair.target) for pair in pairs[direction])
        usual: dict[str, Form] = {}
        for language, forms in self._forms.items():
            if all(forms[form] >= MIN_EXAMPLES for form in FORMS):
                references = (turn.reference or "" for turn in own if turn.target_language == language)
                usual[language] = max(
                    FORMS, key=Counter(map(grammar_of(language).form_of, references)).__getitem__
                )
        self.known = KnownCues(
            common_words=common_words,
            address=usual,
            pronouns={
                d: nouns_by_gender((target for _, target in pairs[d]), languages_in(d)[1])
                for d, count in self._pronoun_pairs.items()
                if count >= MIN_EXAMPLES
            },
        )

    def gaps(self) -> Iterator[str]:
        """What the data cannot teach."""
        need = (
            f"and {MIN_EXAMPLES} are needed. Parallel text of everyday sentences has them: give --parallel."
        )
        for language, counts in self._forms.items():
            if language not in self.known.address:
                form = min(FORMS, key=counts.__getitem__)
                yield f"the form of address in {language}: it has {counts[form]} {form} sentences, {need}"
        for direction, count in self._pronoun_pairs.items():
            source, target = map(grammar_of, languages_in(direction))
            if source.genderless_pronoun and target.pronouns and direction not in self.known.pronouns:
                yield f"pronouns in {direction}: it has {count} fitting sentences, {need}"

    def real_cues(self, message: Message, pair: MarkedPair, random: Random) -> Cues:
        cues = history_cues(message.turn, message.history, pair.source.text, self.known)
        gender = self._gender(message.turn, cues.gender, random)
        return cues._replace(form=self._form(message.turn, cues.form, random), gender=gender)

    def teach(self, turn: Turn, pair: MarkedPair, cues: Cues, random: Random) -> tuple[MarkedPair, Cues]:
        """Takes the `real_cues`. Most pairs stay as they are."""
        may_get_pronoun = turn.direction in self.known.pronouns and random.random() < PRONOUN_SHARE
        if may_get_pronoun and (made := with_pronoun(pair, languages_in(turn.direction), random)):
            return made[0], Cues(cues.form, made[1])
        terms, draw, earlier = self._terms[turn.direction], random.random(), cues.pairs
        if draw < GLOSSARY_SHARE:
            pair, made_up = terms.glossary(pair, random, MADE_UP_SWAPS)
        elif draw < GLOSSARY_SHARE + MEMORY_SHARE:
            pair, made_up = terms.memory(pair, turn.reference or "", random, REAL_SWAPS)
        elif draw < GLOSSARY_SHARE + MEMORY_SHARE + TERM_SHARE:
            (pair, made_up), earlier = terms.earlier_turn(pair, random, MADE_UP_SWAPS), ()
        else:
            (pair, made_up), earlier = terms.following(pair, earlier, random, REAL_SWAPS), ()
        return pair, cues._replace(pairs=(*made_up, *earlier))

    def _gender(self, turn: Turn, in_history: str | None, random: Random) -> str | None:
        """The history often names another thing than the one meant, which would teach ignoring the cue."""
        if not in_history:
            return None
        pronouns = grammar_of(turn.target_language).genders[in_history].words.split()
        is_followed = not set(pronouns).isdisjoint(regex.findall(r"\w+", turn.reference or ""))
        return in_history if is_followed or random.random() < STRAY_GENDER_SHARE else None

    def _form(self, turn: Turn, in_history: Form | None, random: Random) -> Form | None:
        """The reference's own form, so that the cue is never wrong."""
        if turn.target_language not in self.known.address:
            return None
        form = grammar_of(turn.target_language).form_of(turn.reference or "")
        # A reference that shows no form may still be in the history's, as with an imperative.
        return form or (random.choice(FORMS) if random.random() < STRAY_FORM_SHARE else in_history)
