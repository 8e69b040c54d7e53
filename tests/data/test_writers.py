import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data.dialogue_store import stored_bytes
from cpcc.data.dialogues import in_file_order
from cpcc.data.readers import read_dialogues
from cpcc.data.writers import with_translations

TURN = '{"dialogue": %d, "Source Language": "en", "target_language": "de", "source": 1.50, "cost": NaN}'
FILES = {
    "ours.jsonl": f"{TURN % 1}\n\n{TURN % 2}\n{TURN % 1}",
    "array.json": f"[{TURN % 1},\n{TURN % 2}, {TURN % 1}]",
    "bcontrast.json": json.dumps({"a": [{"speaker": "agent", "source": "Hi", "target": "old"}] * 3}),
    "wmt.csv": "Chats\ndoc_id;source_language;target_language;source\n1;en;de;Hi\n;;;\n2;de;en;O\n1;en;de;A",
    "bmeld.csv": "Utterance,Speaker,Dialogue_ID,Target,,\nHi,Ross,0,你好\nNo,Monica,0,不,,\nOh,Joey,1,哦,,\n",
}
HEADER = "dialogue,source_language,target_language,source"


def filled(folder, name, text, translations):
    (folder / name).write_text(text, encoding="utf-8")
    return with_translations(folder / name, translations)


def rows(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("stored", [False, True])
@given(st.lists(st.text('a,;"|\\ü你🎉\t', min_size=1).map("x{}".format), min_size=3, max_size=3))
def test_the_output_reads_as_the_input_with_new_references(tmp_path_factory, name, stored, translations):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(FILES[name], encoding="utf-8")
    before = read_dialogues(path)
    if stored:
        (path := path.with_suffix(".arrow")).write_bytes(stored_bytes(before))
    path.write_bytes(with_translations(path, translations))
    after = read_dialogues(path)
    assert [dialogue.id for dialogue in after] == [dialogue.id for dialogue in before]
    assert in_file_order(after) == [
        replace(t, reference=translations[t.index]) for t in in_file_order(before)
    ]


def test_json_keeps_its_other_fields_as_they_were_typed(tmp_path):
    line = (TURN % 1)[:-1] + ', "Reference": "%s", "notes": {"cut": "\\ud83d", "seen": [true, 1e3]}}\n'
    assert filled(tmp_path, "a.jsonl", line % "old", ["Grüße"]).decode() == line % "Grüße"
    bcontrast = json.loads(filled(tmp_path, "b.json", FILES["bcontrast.json"], "xyz"))
    assert bcontrast == {"a": [{"speaker": "agent", "source": "Hi", "target": text} for text in "xyz"]}


def test_a_table_keeps_its_headings_and_other_columns(tmp_path):
    text = f',{HEADER},Ticket No.\n0,1,en,de,"Hi\nthere",007\n'
    assert rows(filled(tmp_path, "a.csv", text, ["Hallo"])) == [
        ["", *HEADER.split(","), "Ticket No.", "reference"],
        ["0", "1", "en", "de", "Hi\nthere", "007", "Hallo"],
    ]


def test_a_formula_stays_text_and_a_number_stays_a_number(tmp_path):
    text = f"{HEADER},=note,balance\n1,en,de,=1+1,\t@SUM(A1),-4.5\n"
    header, row = rows(filled(tmp_path, "a.csv", text, ["-2+3"]))
    assert (header[4], row[3:]) == ("'=note", ["'=1+1", "'\t@SUM(A1)", "-4.5", "'-2+3"])
