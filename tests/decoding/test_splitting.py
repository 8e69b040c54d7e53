import pytest
import regex
import toys
from hypothesis import given
from hypothesis import strategies as st

from cpcc.config import SearchConfig
from cpcc.data.contexts import Message
from cpcc.data.dialogues import Turn
from cpcc.decoding.spans import lost_spans
from cpcc.decoding.splitting import join, sentences
from cpcc.decoding.translator import Candidate, Translator

SPANS = [
    "7:05 pm",
    "12.50",
    "https://a.org/" + "x1" * 40,
    "a@b.org",
    "👍🏽",
    "NAME-M",
    "#NAME#",
    "{name}",
    "%s",
]


class Scripted(Translator):
    """Searches by a rule on the text."""

    def __init__(self, rule):
        super().__init__([(toys.random_model("transformer"), toys.vocabulary())], SearchConfig())
        self.rule, self.searched = rule, []

    def _search(self, model, sources, count):
        assert all(len(tokens) < model.spec.row_tokens for _, tokens in sources)
        self.searched += [message.turn.source for message, _ in sources]
        return [[Candidate(self.rule(message.turn.source), -1.0)] for message, _ in sources]

    def __call__(self, text):
        return self.translate([Message(Turn("agent", "en", "de", text), ())])[0]


def test_a_good_or_mendable_translation_costs_one_search_and_bare_spans_none():
    translator = Scripted(lambda text: "Hallo NAME-M! Es kostet 13,50 $ ab 19 Uhr.")
    text = "Hi NAME-M! It is $12.50 from 7 pm."
    assert translator(text) == "Hallo NAME-M! Es kostet 12.50 $ ab 19 Uhr."
    assert translator("(916) 920-0959 👍") == "(916) 920-0959 👍"
    assert translator.searched == [text]


def test_a_lost_span_is_copied_between_the_translations_of_its_neighbours():
    translator = Scripted(lambda text: " ".join(regex.findall("[a-z]{3,}", text)).upper() + ".")
    assert translator("hello NAME-M, pay ($12.50) today.") == "HELLO NAME-M, PAY ($12.50) TODAY."


def test_a_model_that_stops_after_one_sentence_loses_none():
    translator = Scripted(lambda text: sentences(text)[0].upper())
    assert translator("Okay. Is it red? Good!") == "OKAY. IS IT RED? GOOD!"


def test_a_paragraph_is_searched_only_sentence_by_sentence():
    translator = Scripted(str.upper)
    translator("It is in the store. " * 4)
    assert translator.searched == ["It is in the store."] * 4


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Li comes at 7 p.m. on the day.", "It's $24.", "ok?"],
        ["Am 5. Mai."],
        ["Hola, Sr. García.", "¿Tiene Ud. el núm. de pedido?"],
        ["好。", "“是吗？”他问"],
    ],
)
def test_abbreviations_and_ordinals_end_no_sentence(expected):
    assert sentences(join(expected, expected)) == expected


@given(st.lists(st.sampled_from([*SPANS, "the", "lamp", "你好", "ok.", "/", ","]), max_size=40))
def test_a_model_that_copies_nothing_still_keeps_every_span(words):
    text = " ".join(words)
    translation = Scripted(lambda text: "bla")(text)
    assert all(translation.count(span) == text.count(span) for span in SPANS)
    assert not lost_spans(text, translation)


@given(st.text("ab1 .!,#。你🎉\n", max_size=300))
def test_splitting_keeps_every_character(text):
    assert "".join(Scripted(str)(text).split()) == "".join(text.split())
