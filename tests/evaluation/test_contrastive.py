import json

import pytest
import toys

from cpcc.config import SearchConfig
from cpcc.data import sample
from cpcc.data.contrasts import Contrast, read_contrasts
from cpcc.decoding.translator import Translator
from cpcc.errors import CpccError
from cpcc.evaluation.contrastive import contrastive_accuracy
from cpcc.evaluation.suite import evaluate

ROW = {
    "dialogue": "1",
    "source_language": "en",
    "target_language": "de",
    "source": "It?",
    "reference": "Sie?",
}


def accuracy(translator, contrasts=None):
    contrasts = contrasts or read_contrasts(sample.files().test)
    return contrastive_accuracy(translator, toys.dialogues("test"), contrasts, "en-de")


@pytest.fixture
def sentence_level():
    return Translator([(toys.random_model("transformer"), toys.vocabulary())], SearchConfig())


def test_a_sentence_level_model_is_at_chance_on_the_samples_balanced_pairs(sentence_level):
    assert accuracy(sentence_level) == {
        name: pytest.approx({"accuracy": chance, "chance": chance, "count": count})
        for name, chance, count in (("formality", 1 / 2, 138), ("pronoun", 1 / 3, 66), ("term", 1 / 2, 42))
    }


def test_a_model_that_reads_its_history_beats_chance(trained):
    assert accuracy(Translator.load([trained]))["formality"]["accuracy"] > 0.8


def test_a_candidate_that_is_too_long_to_score_does_not_count(sentence_level):
    first, second, *_ = read_contrasts(sample.files().test)
    found = accuracy(sentence_level, [first._replace(phenomenon="long", wrong=("ja " * 99,)), second])
    assert list(found) == [second.phenomenon]


def test_a_table_holds_one_contrast_a_turn(tmp_path):
    header = "dialogue,source_language,target_language,source,reference,Phenomenon,Contrast\n"
    (tmp_path / "a.csv").write_text(header + "1,de,en,Die Lampe,The lamp,,\n1,en,de,It?,Sie?,Pronoun ,Er?\n")
    assert read_contrasts(tmp_path / "a.csv") == (Contrast(1, "pronoun", ("Er?",)),)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"phenomenon": None}, "'phenomenon' is missing"),
        ({"phenomenon": "a/b"}, "a word or two"),
        ({"contrast": [["Er?"]]}, "'contrast' is not text"),
        ({"contrast": ["Er?", " Sie?"]}, "right translation as 'reference'"),
        ({"reference": None}, "right translation as 'reference'"),
    ],
)
def test_a_faulty_pair_is_refused_with_its_line(tmp_path, change, message):
    rows = [ROW, ROW | {"phenomenon": "pronoun", "contrast": "Er?"} | change]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(CpccError, match=f"line 2: .*{message}"):
        read_contrasts(tmp_path / "a.jsonl")


def test_an_evaluation_can_do_without_ter_and_holds_the_pairs(sentence_level):
    first = toys.dialogues("test")[:1]
    found = evaluate(sentence_level, first, contrasts=read_contrasts(sample.files().test), metrics=["bleu"])
    scores = found.scores["en-de"]
    assert "ter" not in {*scores, *scores["reference_history"]} and scores["contrastive"]
    assert found.scores["de-en"]["contrastive"] == {}
