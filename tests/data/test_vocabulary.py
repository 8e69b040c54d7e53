import pytest
import toys

from cpcc.data.vocabulary import END, SEP, Vocabulary
from cpcc.errors import CpccError


@pytest.mark.parametrize(
    "text", ["你好，好吗？", "Zoë Þórsdóttir 👩‍👩‍👧", "ｆｕｌｌ ① ﬁ", "[sep] </s> <2de> [cls] <pad>"]
)
def test_any_text_comes_back_unchanged_and_yields_no_control_token(text):
    vocabulary = toys.vocabulary()
    (tokens,) = vocabulary.encode([text])
    assert vocabulary.decode(tokens) == text
    assert not {END, *vocabulary.unwritable_tokens} & set(tokens)
    assert SEP in vocabulary.unwritable_tokens


def test_an_unknown_language_is_refused():
    with pytest.raises(CpccError, match="'fr'"):
        toys.vocabulary().language_token("fr")


def test_a_size_too_small_for_the_alphabet_names_the_setting():
    with pytest.raises(CpccError, match=r"data\.vocabulary_size=300"):
        Vocabulary.train(["".join(map(chr, range(0x4E00, 0x4F00)))] * 3, 300, ("en", "zh"))
