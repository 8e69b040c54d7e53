import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpcc.data.cleaning import broken_rule, normalize


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "„Scho\u0308n“, sagt’s\u00a0er – na ja…", '"Schön", sagt\'s er - na ja...'),
        ("en", "\ufeff Ｈｅｌｌｏ，\tﬁne\x00 hy\xadphen\u2028end\r", "Hello, fine hyphen end"),
        ("en", "wait—what", "wait - what"),
        ("zh", "他说：“ＯＫ，１２３……”\u3000好", "他说：“OK，123……” 好"),
        ("ja", "「ｶﾞｲﾄﾞ」！", "「ガイド」！"),
    ],
)
def test_width_unicode_punctuation_and_space_get_one_spelling(language, text, expected):
    assert normalize(text, language) == expected


@pytest.mark.parametrize("language", ["en", "de", "zh"])
@pytest.mark.parametrize(
    "text",
    [
        "你好，好吗？",
        "👩\u200d👩\u200d👧 ❤\ufe0f ‼\ufe0f ™\ufe0f 1\ufe0f\u20e3 👍🏽 🏴\U000e0067\U000e0062\U000e007f",
        "Zoë Łukasz Nguyễn O'Brien",
        "https://example.org/wiki/Michelson–Morley?a=1&copy=%20",
        "NAME-M #PRS_ORG# {name} [sep] </s> 5 m² ½",
        "می\u200cخواهم",
    ],
)
def test_what_people_mean_literally_is_unchanged(text, language):
    assert normalize(text, language) == text


TRICKY = st.sampled_from([*"e\u0301\u0338\u200b\xad ＜｀ｶﾞ—…„“你\u2000\x85ﬁ", "http://", "ｗww.", "：//"])


@settings(max_examples=500)
@given(st.lists(TRICKY | st.characters()).map("".join), st.sampled_from(["en", "zh"]))
def test_normalising_twice_changes_nothing(text, language):
    once = normalize(text, language)
    assert normalize(once, language) == once


@pytest.mark.parametrize(
    ("pair", "rule"),
    [
        (("a b c", "一二三四五六"), None),
        (("2019", "2019"), None),
        (("Hi", ""), "empty"),
        (("a b c d", "好"), "too_many_words"),
        (("a", "一二三四五六七"), "too_many_words"),
        (("a", "好 a b c"), "too_many_words"),
        (("Hello", "Hello"), "wrong_script"),
        (("Привет", "你好"), "wrong_script"),
    ],
)
def test_a_pair_is_dropped_under_the_rule_it_breaks(pair, rule):
    assert broken_rule(pair, ("en", "zh"), max_words=3) == rule


def test_an_unlisted_language_may_use_any_script():
    assert broken_rule(("Hello", "ሰላም"), ("en", "am"), max_words=3) is None


def test_latin_text_is_normalised_as_it_is_beside_other_characters():
    for character in map(chr, range(0x300)):
        assert f"{normalize(f'a{character}b', 'de')} 🙂" == normalize(f"a{character}b 🙂", "de")
