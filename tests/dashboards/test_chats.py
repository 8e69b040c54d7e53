from hypothesis import given
from hypothesis import strategies as st

from cpcc.data.dialogues import Turn
from dashboards.report.chats import message


def marks(language, *translations):
    found = message(Turn("agent", "xx", language, "source"), translations)
    return [[text.strip() for text, differs in pieces if differs] for pieces in found.translations]


def test_words_are_marked_against_the_first_system():
    found = marks("en", "The red door, please", "The blue door, please", "The red door")
    assert found == [["red", ", please"], ["blue"], []]


def test_chinese_is_marked_by_character():
    assert marks("zh", "我想要红色的", "我想要蓝色的") == [["红"], ["蓝"]]


@given(st.lists(st.text("ab <我e\u0301", max_size=12), min_size=2, max_size=4), st.sampled_from(["en", "zh"]))
def test_marking_keeps_the_text_and_agrees_with_the_disagreement(translations, language):
    found = message(Turn("agent", "xx", language, "source"), translations)
    joined = ["".join(text for text, _ in pieces) for pieces in found.translations]
    assert [text.rstrip() for text in joined] == [text.rstrip() for text in translations]
    assert (found.disagreement > 0) == any(differs for pieces in found.translations for _, differs in pieces)
