"""`cpcc translate` and `cpcc chat`."""

import gzip
import io
import json
import sys
from dataclasses import asdict
from itertools import chain, zip_longest

import pytest
import toys

from cpcc.errors import CpccError
from cpcc.spec import load_spec
from cpcc_platform import cli

DIALOGUES = toys.dialogues("test")[:3]


@pytest.fixture
def cpcc(trained, tmp_path, capsys, monkeypatch):
    def run(command, *arguments, stdin="", encoding="utf-8"):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode(encoding)), "utf-8"))
        cli.main([command, str(trained), *map(str, arguments), "--root", str(tmp_path)])
        return capsys.readouterr().out

    return run


def jsonl(dialogues):
    """With the dialogues interleaved."""
    records = ([json.dumps({"dialogue": d.id, **asdict(turn)}) for turn in d.turns] for d in dialogues)
    return "".join(f"{record}\n" for record in chain(*zip_longest(*records)) if record)


def test_chat_prints_what_translate_prints(cpcc):
    turns = DIALOGUES[0].turns
    first = {turn.speaker: turn for turn in reversed(turns)}.values()
    typed = "\n\n".join(
        f"{t.speaker} ({t.source_language}): {t.source}" if t in first else f"{t.speaker}：{t.source}"
        for t in turns
    )
    printed = cpcc("chat", stdin=typed)
    assert printed == cpcc("translate", "-", stdin=jsonl(DIALOGUES[:1])) and printed.count("\n") == len(turns)
    with pytest.raises(SystemExit, match="standard input, line 2: Write SPEAKER"):
        cpcc("chat", stdin="en: Hello\nHello again\n")
    with pytest.raises(SystemExit, match="line 1: the byte 0xFC is not valid utf-8"):
        cpcc("chat", stdin="de: Grüße\n", encoding="latin-1")


def test_every_form_of_output_holds_the_same_translations(cpcc):
    def lines(*arguments):
        return cpcc("translate", "-", *arguments, stdin=jsonl(DIALOGUES)).splitlines()

    best = lines()
    assert [json.loads(line)["translation"] for line in lines("--format", "input")] == best
    ranked = [json.loads(line) for line in lines("--n-best", 2)]
    assert [found[0]["translation"] for found in ranked] == best
    assert max(map(len, ranked)) == 2 and all(found[0]["score"] >= found[-1]["score"] for found in ranked)


def test_the_commands_take_a_glossary_a_memory_and_a_form_of_address(cpcc, tmp_path, capsys):
    (tmp_path / "terms.csv").write_text("en,de\nlamp,Xylophon\n")
    (tmp_path / "memory.tsv").write_text("en\tde\nThank you.\tBesten Dank!\n")
    flags = "--glossary", tmp_path / "terms.csv", "--memory", tmp_path / "memory.tsv", "--formality", "formal"
    printed = cpcc("translate", "-", "--direction", "en-de", *flags, stdin="Thank you.\nThe lamp is here.\n")
    assert printed.startswith("Besten Dank!\n") and "Xylophon" in printed
    assert "Xylophon" in cpcc("chat", *flags, stdin="en: The lamp is here.\n")
    with pytest.raises(SystemExit, match="would replace the input"):
        cpcc("translate", "-", *flags, "--output", tmp_path / "memory.tsv")

    turn = {"dialogue": 1, "source_language": "en", "target_language": "de", "source": "Two lamps"}
    (tmp_path / "test.json").write_text(json.dumps([turn | {"reference": "Zwei Lampen"}] * 2))
    (tmp_path / "lines.txt").write_text("Zwei Xylophone\nZwei Leuchten\n")
    cli.main(["score", *map(str, (tmp_path / "test.json", tmp_path / "lines.txt", *flags[:2])), "--json"])
    assert json.loads(capsys.readouterr().out)["en-de"]["glossary"] == {
        "share": 0.5,
        "reference": 0,
        "count": 2,
    }


def test_warnings_are_in_the_json_and_are_counted(cpcc, tmp_path, caplog):
    (tmp_path / "memory.tsv").write_text("en\tde\nIt costs 12 euros.\tDas kostet 21 Euro.\nHello\tHallo\n")
    flags = "--direction", "en-de", "--memory", tmp_path / "memory.tsv", "--n-best", 1
    lines = cpcc("translate", "-", *flags, stdin="Hello\nIt costs 12 euros.\n").splitlines()
    assert [json.loads(line)[0]["warnings"] for line in lines] == [[], ["numbers"]]
    assert "in 1 of 2 translations, the numbers differ from the message's (turn 2)" in caplog.text


def test_a_users_own_log_keeps_a_line_for_each_turn(cpcc, tmp_path):
    log = 'ticket,from,to,body\n1,en,en,"Two\nlines"\n1,deu,eng,Danke.\n'
    columns = (
        "--columns",
        "dialogue=ticket,source=body",
        "--columns",
        "source_language=from,target_language=to",
    )
    cpcc("translate", "-", *columns, "--output", tmp_path / "out.txt.gz", stdin=log)
    alone = cpcc("translate", "-", "--direction", "de-de-en-US", stdin="Danke.")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()).decode() == f"Two lines\n{alone}"


def test_the_input_is_not_replaced_under_another_name(trained, cpcc, tmp_path, monkeypatch):
    file, link = tmp_path / "in.jsonl", tmp_path / "link.jsonl"
    file.write_text(jsonl(DIALOGUES))
    link.symlink_to(file)
    for source, output in ((link, file), (file, link)):
        with pytest.raises(SystemExit, match="would replace the input"):
            cpcc("translate", source, "--output", output)
    with file.open() as stdin, pytest.raises(SystemExit, match="would replace the input"):
        monkeypatch.setattr("sys.stdin", stdin)
        cli.main(["translate", str(trained), "-", "--output", str(file)])
    assert file.read_text() == jsonl(DIALOGUES)


def test_ray_writes_what_one_process_prints(cpcc, ray_session, tmp_path):
    (tmp_path / "in.jsonl").write_text(jsonl(DIALOGUES))
    (tmp_path / "terms.csv").write_text("en,de\nyou,Xylophon\n")
    given = tmp_path / "in.jsonl", "--glossary", tmp_path / "terms.csv"
    cpcc("translate", *given, "--workers", 2, "--output", tmp_path / "out.txt")
    printed = cpcc("translate", *given)
    assert (tmp_path / "out.txt").read_text("utf-8") == printed and "Xylophon" in printed


def test_only_a_large_job_waits_for_ray(cpcc, monkeypatch):
    monkeypatch.setattr("cpcc_platform.cluster.connection.connect", lambda: sys.exit("asked for Ray"))
    assert cpcc("translate", "-", "--ray", stdin=jsonl(DIALOGUES)) == cpcc(
        "translate", "-", stdin=jsonl(DIALOGUES)
    )
    with pytest.raises(SystemExit, match="asked for Ray"):
        cpcc("translate", "-", "--ray", "--direction", "en-de", stdin="Where is my lamp?\n" * 3000)


@pytest.mark.parametrize(
    ("arguments", "stdin", "complaint"),
    [
        ((), "Hello\n", "standard input needs a header.*give --direction"),
        (("--direction", "en-fr", "--ray"), "Hello\n", "translates en-de and de-en, not en-fr"),
        (("--direction", "en-de"), "Hi\n" + "a" * 100_001, "standard input, line 2.*the limit is 100,000"),
        (("--n-best", 5), "", "--set search.beam_size=5"),
    ],
    ids=["plain", "direction", "long", "n-best"],
)
def test_refused_input_leaves_the_output_as_it_was(cpcc, tmp_path, arguments, stdin, complaint):
    (tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(SystemExit, match=complaint):
        cpcc("translate", "-", *arguments, "--output", tmp_path / "out.txt", stdin=stdin)
    assert (tmp_path / "out.txt").read_text() == "earlier"


def test_an_output_that_would_lose_something_is_refused(cpcc, tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match="would replace the input"):
        cpcc("translate", tmp_path / "in.jsonl", "--output", tmp_path / "in.jsonl")
    with pytest.raises(SystemExit, match="MSCTD keeps each language in a file of its own"):
        cpcc("translate", tmp_path / "english_dev.txt", "--format", "input")
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    with pytest.raises(SystemExit, match=r"--output out\.txt: a submitted job"):
        cpcc("translate", "-", "--output", "out.txt")


def test_a_folder_in_place_of_the_file_or_a_run_in_place_of_its_model_gets_advice(trained, cpcc):
    with pytest.raises(SystemExit, match="Give the model first"):
        cpcc("translate", trained)
    with pytest.raises(CpccError, match=f"A run's model is {trained}"):
        load_spec(trained.parent)
