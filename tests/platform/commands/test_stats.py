import json

import pytest

from cpcc_platform.cli import main


@pytest.mark.parametrize(
    ("file", "dialogues", "utterances"),
    [
        ("bcontrast/train.json", 550, {"en-de": 7629, "de-en": 6216}),
        ("bcontrast/dev.json", 78, {"en-de": 1040, "de-en": 862}),
        ("bcontrast/test1_corpus.json", 78, {"en-de": 1133, "de-en": 967}),
        ("bmeld/train_sent_emo.csv", 1036, {"en-zh": 5585, "zh-en": 4402}),
        ("bmeld/dev_sent_emo.csv", 108, {"en-zh": 567, "zh-en": 517}),
        ("bmeld/test_sent_emo.csv", 274, {"en-zh": 1466, "zh-en": 1135}),
        ("wmt24-chat/valid/en-de.csv", 82, {"en-de": 1301, "de-en": 1268}),
        ("wmt24-chat/test/en-de.csv", 67, {"en-de": 1037, "de-en": 1004}),
    ],
)
def test_public_corpora_have_their_known_counts(corpora, capsys, file, dialogues, utterances):
    main(["stats", str(corpora / file), "--json"])
    counts = json.loads(capsys.readouterr().out)
    assert (counts["dialogues"], counts["utterances"]) == (dialogues, utterances)


def test_counts_are_printed_for_people(tmp_path, capsys):
    (tmp_path / "chats.csv").write_text(
        "dialogue,speaker,source_language,target_language,source,reference\n"
        "1,Ann,en,de,Hi,Hallo\n2,Ann,en,de,Yes,\n1,Udo,de,en,Ja,\n"
    )
    main(["stats", str(tmp_path / "chats.csv")])
    assert capsys.readouterr().out.splitlines() == [
        "dialogues   2 (the longest has 2 turns)",
        "utterances  3 (en-de 2, de-en 1)",
        "references  1",
        "speakers    2 (Ann 2, Udo 1)",
    ]
