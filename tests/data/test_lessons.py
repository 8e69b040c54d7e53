import re
from collections import Counter
from random import Random

import numpy as np
import pytest
import toys

from cpcc.data.dialogues import in_file_order, single_turns
from cpcc.data.parallel.sources import find_parallel
from cpcc.data.vocabulary import END, SEP, SLOTS
from cpcc.data.wording.cues import Pair
from cpcc.data.wording.lexicon import Lexicon
from cpcc.data.wording.spans import Marked
from cpcc.examples.contexts import with_reference_history
from cpcc.examples.lessons.pronouns import with_pronoun
from cpcc.examples.lessons.selection import select
from cpcc.examples.lessons.terms import TermLessons
from cpcc.examples.marked_pairs import MarkedPair, marked_pair
from cpcc.examples.rows import DialogueRows

DIALOGUES = toys.dialogues("train")[:150]
ADJECTIVES = [("old", "alt"), ("new", "neu"), ("red", "rot"), ("here", "hier")]


def rows_of(dialogues, lesson_turns=()):
    return DialogueRows(
        dialogues, toys.examples(toys.spec(knows_slots=True), plain=False), True, 0, lesson_turns
    )


@pytest.fixture(scope="module")
def rows():
    return rows_of(DIALOGUES)


def lessons_of(source, target, languages=("en", "de")):
    pair = MarkedPair(Marked(source), Marked(target))
    made = filter(None, (with_pronoun(pair, languages, Random(seed)) for seed in range(60)))
    return {(*pair.slotted(), gender) for pair, gender in made}


def test_a_pronoun_has_its_phrases_case_and_its_cues_gender():
    assert lessons_of("I see the table.", "Ich sehe den Tisch.") == {
        ("I see it.", "Ich sehe ihn.", "masculine"),
        ("I see it.", "Ich sehe sie.", "feminine"),
        ("I see it.", "Ich sehe es.", "neuter"),
    }
    assert ("Is it here?", "Ist er hier?", "masculine") in lessons_of(
        "Is the shop here?", "Ist der Laden hier?"
    )
    assert {b for _, b, _ in lessons_of("I see the door.", "Ich sehe die Tür.")} == {
        "Ich sehe sie.",
        "Ich sehe es.",
    }
    assert lessons_of("The door is open.", "La porte est ouverte.", ("en", "fr")) == {
        ("It is open.", "Elle est ouverte.", "feminine")
    }


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("I wait for the bus.", "Ich warte auf den Bus."),
        ("The doors are open.", "Die Türen sind offen."),
        ("The fare for two is low.", "Der Preis für zwei ist niedrig."),
        ("The cat has the ball.", "Die Katze hat den Ball."),
        ("I have read the book.", "Das Buch habe ich gelesen."),
        ("It is the table.", "Es ist der Tisch."),
    ],
)
def test_no_pronoun_is_made_where_it_would_be_wrong_or_unclear(source, target):
    assert not lessons_of(source, target)


def test_whatever_a_lesson_changes_its_cues_can_tell(rows):
    random, kinds = Random(0), Counter()
    for message in with_reference_history(DIALOGUES):
        pair = marked_pair(message.turn, toys.vocabulary())
        taught, cues = rows.teacher.teach(
            message.turn, pair, rows.teacher.real_cues(message, pair, random), random
        )
        new = set(re.findall(r"\w+", taught.target.text)) - set(re.findall(r"\w+", pair.target.text))
        if taught.source != pair.source:
            assert cues.gender and {word.lower() for word in new} <= {"er", "ihn", "sie", "es"}
        else:
            assert all(any(word[:-2] in cue.target for cue in cues.pairs) for word in new)
        kinds["pronoun" if taught.source != pair.source else "term" if new else "none"] += 1
        if re.search(r"\b(du|dir)\b", taught.target.text):
            assert cues.form != "formal"
    assert min(kinds["pronoun"], kinds["term"]) > 10 and kinds["none"] > 0.7 * kinds.total()


@pytest.mark.integration
def test_rows_with_cues_repeat_and_keep_most_of_their_examples(rows):
    indices = np.arange(len(rows))
    taken = rows.take(indices, indices)
    assert (rows_of(DIALOGUES).take(indices, indices)["source"] == taken["source"]).all()
    assert (taken["source"] == SEP).any() and (taken["source"] == END).sum() > 0.8 * rows.counts["examples"]


def test_what_the_dialogues_cannot_teach_is_said_and_is_taken_from_parallel_text(tmp_path):
    formal = single_turns(
        {"en-de": [(f"Do you have {n} of them?", f"Haben Sie {n} davon?") for n in range(200)]}
    )
    assert rows_of(formal).spec.cues.address == {}
    assert "address in de: it has 0 informal sentences" in next(rows_of(formal).teacher.gaps())

    lines = [
        f"Hast du {n} davon?\tDo you have {n} of them?\nIch bin {n} Jahre alt.\tI am {n} years old.\n"
        for n in range(300)
    ]
    (tmp_path / "text.de-en.tsv").write_text("".join(lines))
    text = find_parallel([str(tmp_path / "text.de-en.tsv")], None)
    lessons = in_file_order(select(text, ("en-de", "de-en"), 200))
    assert len(lessons) == 200 and all(t.direction == "en-de" and "du" in t.reference for t in lessons)
    assert rows_of(formal, lessons).spec.cues.address == {"de": "formal"}


def test_at_the_calm_end_of_a_run_most_references_are_the_real_ones():
    built = toys.examples(toys.spec(knows_slots=True), plain=False)
    rows, indices = DialogueRows(DIALOGUES, built, False, 0, (), calm_from=100), np.arange(100)
    real = {turn.reference for turn in in_file_order(DIALOGUES)}

    def changed(places):
        tokens = rows.take(indices, places)["target"].ravel()
        targets = np.split(tokens, np.flatnonzero(tokens == END))[:-1]
        texts = [toys.vocabulary().decode(target.tolist()) for target in targets]
        return np.mean([text not in real for text in texts if set(SLOTS).isdisjoint(text)])

    assert changed(indices + 100) < changed(indices) / 2


def test_a_made_up_cue_never_translates_a_term_otherwise_than_the_reference():
    pairs = [
        Pair(f"Is my phone {a}?", f"Ist mein {b} {c}?") for b in ("Handy", "Telefon") for a, c in ADJECTIVES
    ]
    lessons = TermLessons(pairs, ("en", "de"), Lexicon(pairs, ("en", "de")))
    pair = MarkedPair(*map(Marked, pairs[0]))
    cues = [cue for seed in range(30) for cue in lessons.earlier_turn(pair, Random(seed), 0)[1]]
    assert len(cues) > 10 and all("Handy" in cue.target for cue in cues)


def test_a_decoy_changes_only_a_term_that_the_pair_lacks():
    nouns = {"lamp": "Lampe", "door": "Tür", "cup": "Tasse", "bag": "Tasche", "light": "Lampe"}
    pairs = [
        Pair(f"I see the {a} {n}.", f"Ich sehe die {b} {n}.") for a, b in nouns.items() for n in range(9)
    ]
    lessons = TermLessons(pairs, ("en", "de"), Lexicon(pairs, ("en", "de")))
    cue = Pair("Near the door is the light and the cup.", "Bei der Tür ist die Lampe und die Tasse.")
    pair = MarkedPair(Marked("The lamp by the door."), Marked("Die Lampe an der Tür."))
    decoyed = {lessons._with_decoy(cue, pair, Random(seed)).target for seed in range(30)}
    assert len(decoyed) > 2 and all(text.startswith("Bei der Tür ist die Lampe und die ") for text in decoyed)
