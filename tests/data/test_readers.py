import csv
import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data import readers
from cpcc.data.dialogues import Dialogue, Turn, in_file_order
from cpcc.data.readers import NotDialoguesError, languages_of, read_dialogues
from cpcc.errors import CpccError

HEADER = "dialogue,speaker,source_language,target_language,source,reference\n"
ROW = {"dialogue": "7", "source_language": "en", "target_language": "de", "source": "Hi"}
CHAT = [
    Dialogue("7", (Turn("agent", "en", "de", "Hi", "Hallo", 0), Turn("customer", "de", "en", "007", None, 1)))
]
ENGLISH = "Where is my order? I have been waiting for it since Monday."
GERMAN = "Wo ist meine Bestellung? Ich warte seit Montag darauf."


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        (tmp_path / "chats").write_bytes(content.encode(encoding))
        return read_dialogues(tmp_path / "chats")

    return read


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "7,agent,en,de,Hi,Hallo\n7,customer,de,en,007,\n",
        HEADER.upper() + "7 , agent,EN,de_AT,Hi,Hallo\n7,customer, ger,en-US,007, \n",
        "source_language,target_language,source,reference,doc_id,sender,tags\n"
        "en,de,Hi,Hallo,7,agent,[]\nde,en,007,,7,customer,[]\n",
        '{"7": [{"speaker": "agent", "source": "Hi", "target": "Hallo"},\n'
        '{"speaker": "Customer", "source": "007", "target": ""}]}',
        '{"dialogue": 7, "speaker": "agent", "source_language": "en", "target_language": "de", '
        '"source": "Hi", "reference": "Hallo", "mood": [1]}\r\n\r\n'
        '{"Dialogue": "7", "speaker": "customer", "Source Language": "de", "target_language": "en", '
        '"source": "007", "reference": null}',
        json.dumps([{"dialogue": 7, **asdict(turn)} for turn in CHAT[0].turns], indent=2),
    ],
)
def test_every_format_gives_the_same_dialogue(read, content):
    assert read(content) == CHAT


def test_bmelds_chinese_speakers_type_the_chinese(read):
    [dialogue] = read(
        "Sr No .,Utterance,Speaker,Dialogue_ID,Target,,\n"
        "1,Where is my coffee?,Monica,0,我的咖啡在哪里？,,\n2,I do not know.,Ross,0,我不知道。,,\n",
        "gb18030",
    )
    assert dialogue.turns == (
        Turn("Monica", "en", "zh", "Where is my coffee?", "我的咖啡在哪里？", 0),
        Turn("Ross", "zh", "en", "我不知道。", "I do not know.", 1),
    )


def test_a_speaker_is_one_role_in_any_letter_case_or_width(read):
    [dialogue] = read(HEADER + "1,Ann,en,de,Hi,\n1,ANN,en,de,Hi,\n1,Ａｎｎ,en,de,Hi,\n")
    assert [turn.speaker for turn in dialogue.turns] == ["Ann"] * 3


def test_a_file_named_as_json_is_never_taken_for_plain_lines(tmp_path):
    (tmp_path / "chats.jsonl").write_text("# exported in May\n" + json.dumps(ROW))
    with pytest.raises(CpccError, match="line 1: not valid JSON"):
        read_dialogues(tmp_path / "chats.jsonl")


def test_without_speakers_each_language_is_one(read):
    [dialogue] = read("dialogue,source_language,target_language,source\n1,fr,ja,Salut\n1,ja,fr,\n")
    assert dialogue.turns == (Turn("fr", "fr", "ja", "Salut"), Turn("ja", "ja", "fr", "", index=1))


messages = st.sampled_from(
    ["", "NA", "null", "007", " [sep] ", '"', "a,b;c\td\ne", "\u2028", "😀"]
) | st.text(st.characters(max_codepoint=0x24F, exclude_categories=["Cc"]))


@given(st.lists(st.tuples(st.sampled_from("abc"), messages)), st.sampled_from([*",;\t", None]))
def test_interleaved_messages_come_back_as_typed_and_in_order(tmp_path_factory, typed, delimiter):
    typed = [*typed, ("a", "Bye")]
    rows = [{**ROW, "dialogue": name, "source": source} for name, source in typed]
    path = tmp_path_factory.getbasetemp() / "chats"
    with path.open("w", encoding="utf-8", newline="") as file:
        if delimiter:
            csv.writer(file, delimiter=delimiter).writerows([ROW, *(row.values() for row in rows)])
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    dialogues = read_dialogues(path)
    assert [turn.source for turn in in_file_order(dialogues)] == [source for _, source in typed]
    assert all(typed[turn.index][0] == dialogue.id for dialogue in dialogues for turn in dialogue.turns)
    assert [dialogue.id for dialogue in dialogues] == list(dict(typed))


def test_long_dialogues_and_messages_are_read_whole(read):
    message = "word " * (readers.MAX_MESSAGE_CHARACTERS // 5)
    [dialogue] = read(HEADER + "1,a,en,de,Hi,\n" * 500 + f"1,a,en,de,{message},\n")
    assert (len(dialogue.turns), dialogue.turns[-1].source) == (501, message)


FAULTS = {
    "holds no messages": HEADER,
    "holds no messages. Give": HEADER + "1,a,en,de,,Hallo\n",
    "line 1: the header lacks target_language": "dialogue,source_language,source\n",
    "line 2: the dialogue has no name": HEADER + ",a,en,de,Hi,\n",
    "line 2: source_language is 'English'": HEADER + "1,a,English,de,Hi,\n",
    "line 2: both languages are 'en'": HEADER + "1,a,en,en-GB,Hi,\n",
    "line 2: 'source' has 100,001 characters": HEADER + f"1,a,en,de,{'a' * 100_001},\n",
    "line 2: .*limit": HEADER + f"1,a,en,de,{'a' * 200_000},\n",
    "line 3: 'source' is missing": json.dumps(ROW) + "\n\n" + json.dumps({**ROW, "source": None}),
    "line 1: 'source' is not text": json.dumps({**ROW, "source": ["Hi"]}),
    "line 1: 'source' holds half of a surrogate pair": json.dumps({**ROW, "source": "\ud83d"}),
    "line 2: not valid JSON": json.dumps(ROW) + '\n{"dialogue": ',
    "item 2: a turn must be a JSON object": json.dumps([ROW, "Hi"]),
    "the key 'a' occurs twice": '{"a": [], "a": []}',
    "dialogue 'a', turn 1: BConTrasT's speakers": '{"a": [{"speaker": "bot", "source": "Hi"}]}',
    "5 of the 5 texts marked 'en' are in another script": HEADER + "1,a,en,zh,你好,Hello\n" * 5,
    "the text marked 'en' is in 'de'": HEADER + f"1,a,en,de,{GERMAN},{ENGLISH}\n" * 2,
    "the text marked 'de' is in 'en'": HEADER + f"1,a,de,en,{ENGLISH},\n1,b,en,de,{GERMAN},\n" * 2,
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(read, message):
    with pytest.raises(CpccError, match=f"chats.*{message}") as caught:
        read(FAULTS[message])
    assert not isinstance(caught.value, NotDialoguesError)


def test_a_dialogue_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(readers, "MAX_DIALOGUE_TURNS", 2)
    with pytest.raises(CpccError, match="line 4: '1' passes the limit of 2 turns"):
        read(HEADER + "1,a,en,de,Hi,\n" * 3)


def test_a_customer_may_write_in_the_agents_language(read):
    [dialogue] = read(HEADER + f"1,agent,en,de,{ENGLISH},\n1,customer,de,en,{ENGLISH},\n" * 5)
    assert len(dialogue.turns) == 10


@pytest.mark.parametrize("content", ["", "Hello, you\nsource\n", "[sep] is text\n", "{name} says hi\n"])
def test_plain_lines_are_not_dialogues(read, content):
    with pytest.raises(NotDialoguesError):
        read(content)


def pairs(*directions):
    return [Dialogue("1", tuple(Turn("a", *direction.split("-"), "") for direction in directions))]


def test_english_comes_first_in_a_pair_of_languages():
    assert languages_of(pairs("de-en")) == ("en", "de")
    assert languages_of(pairs("ja-fr", "fr-ja")) == ("fr", "ja")


def test_several_pairs_of_languages_are_refused():
    with pytest.raises(CpccError, match="have de-en, en-zh"):
        languages_of(pairs("en-zh", "de-en"))


def test_msctd_is_read_from_its_three_files_with_the_languages_taking_turns(tmp_path):
    english, german, index = (tmp_path / f"{name}_dev.txt" for name in ("english", "german", "image_index"))
    english.write_text("Hi\nYes\nNo\n")
    german.write_text("Hallo\nJa\nNein\n")
    with pytest.raises(NotDialoguesError, match=r"image_index_dev\.txt in the same"):
        read_dialogues(english)
    index.write_text("[0, 1]\n[2]\n")
    assert read_dialogues(english) == [
        Dialogue("1", (Turn("en", "en", "de", "Hi", "Hallo", 0), Turn("de", "de", "en", "Ja", "Yes", 1))),
        Dialogue("2", (Turn("en", "en", "de", "No", "Nein", 2),)),
    ]
    for path, text in ((index, "[0, 1]\n"), (german, "Hallo\nNein\n")):
        before = path.read_text()
        path.write_text(text)
        with pytest.raises(CpccError, match="has 3 lines"):
            read_dialogues(english)
        path.write_text(before)


def test_msctds_dev_set_has_its_dialogues(corpora):
    dialogues = read_dialogues(corpora / "msctd-ende" / "english_dev.txt")
    assert (len(dialogues), len(in_file_order(dialogues))) == (504, 5063)
