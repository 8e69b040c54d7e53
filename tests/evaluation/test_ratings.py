"""Every rating here is made up to test the arithmetic."""

import csv
import json

import numpy as np
import pytest

from cpcc.data.dialogues import Dialogue, Turn
from cpcc.errors import CpccError
from cpcc.evaluation.ratings import fleiss_kappa
from cpcc.evaluation.sheets import CRITERIA, read_key, read_sheets, write_sheets
from cpcc_platform.cli import main

DIALOGUES = [Dialogue("1", tuple(Turn("=Ross", "zh", "en", f"=你好{i}", f"+hi {i}", i) for i in range(31)))]
SYSTEMS = {
    "cpcc": [f"=good {i}" for i in range(31)],
    "transformer": [f"@bad {i}" if i % 3 else f"=good {i}" for i in range(31)],
}


@pytest.fixture
def sheets(tmp_path):
    write_sheets(tmp_path, DIALOGUES, SYSTEMS, None, examples=30, raters=2, seed=1)
    return sorted(tmp_path.glob("sheets/*.csv"))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def filled(path, yes="1", no="0"):
    return [
        row | dict.fromkeys(CRITERIA, yes if "good" in row["translation"] else no) for row in rows_of(path)
    ]


def save(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def test_kappa_matches_the_worked_example_on_wikipedia():
    by_category = [
        [0, 0, 0, 0, 2, 7, 3, 2, 6, 0],
        [0, 2, 0, 3, 2, 7, 2, 5, 5, 2],
        [0, 6, 3, 9, 8, 0, 6, 3, 2, 2],
        [0, 4, 5, 2, 1, 0, 3, 2, 1, 3],
        [14, 2, 6, 0, 1, 0, 0, 2, 0, 7],
    ]
    assert fleiss_kappa(np.array(by_category).T) == pytest.approx(0.210, abs=5e-4)


@pytest.mark.parametrize("votes", [[[1, 0], [0, 1]], [[3, 0], [3, 0]]])
def test_kappa_is_undefined_for_one_rater_or_one_answer(votes):
    assert fleiss_kappa(np.array(votes)) is None


def test_sheets_are_blind_and_shuffled_and_hold_no_formula(sheets):
    first, second = map(rows_of, sheets)
    assert not any(name in str(first) for name in SYSTEMS)
    assert not any(cell.startswith(tuple("=+-@")) for row in first for cell in row.values())
    orders = [[row["translation"] for row in rows] for rows in (first, second)]
    assert orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1])
    leading = {row["example"]: row for row in reversed(first)}
    assert 4 < sum("bad" in row["translation"] for row in leading.values()) < 16
    row = next(row for row in first if row["translation"] == "[en] @bad 1")
    assert (row["history"], row["message"]) == ("[zh] =Ross: =你好0 [en] +hi 0", "[zh] =Ross: =你好1")


def test_filled_sheets_give_scores_significance_and_agreement(sheets, tmp_path, capsys):
    save(sheets[0], filled(sheets[0]))
    save(sheets[1], [row | {"fluency": "1"} for row in filled(sheets[1])])
    command = ["ratings", "read", str(tmp_path / "key.json"), *map(str, sheets)]
    main([*command, "--json"])
    found = json.loads(capsys.readouterr().out)["zh-en"]
    assert found["systems"]["transformer"]["coherence"]["mean"] == pytest.approx(10 / 30)
    assert found["systems"]["transformer"]["fluency"]["mean"] == pytest.approx(40 / 60)
    assert found["kappa"]["coherence"] == pytest.approx(1)
    # They agree on 30 of the 50 rows, and 80 of the 100 answers are yes.
    assert found["kappa"]["fluency"] == pytest.approx((0.6 - 0.68) / (1 - 0.68))
    main(command)
    assert capsys.readouterr().out.count("1.000††") == 4


@pytest.mark.parametrize(
    ("yes", "no", "encoding", "delimiter"),
    [("1,0", "0,0", "cp1252", ";"), ("TRUE", "FALSE", "utf-16", "\t"), (" Yes", "n ", "utf-8-sig", ",")],
)
def test_a_sheet_reads_the_same_however_it_was_sorted_and_saved(
    sheets, tmp_path, yes, no, encoding, delimiter
):
    save(tmp_path / "clean.csv", filled(sheets[0]))
    rows = [{"notes": "ok"} | row for row in reversed(filled(sheets[0], yes, no))]
    save(tmp_path / "saved.csv", rows, encoding, delimiter)
    key = read_key(tmp_path / "key.json")
    assert np.array_equal(*(read_sheets(key, [tmp_path / name]) for name in ("clean.csv", "saved.csv")))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: [rows[0] | {"fluency": ""}, *rows[1:]], "line 2 .*fluency is empty"),
        (lambda rows: [rows[0] | {"coherence": "4"}, *rows[1:]], "line 2 .*coherence is '4'"),
        (lambda rows: rows[1:], "is missing"),
        (lambda rows: rows + rows[:1], "rated twice"),
    ],
)
def test_a_faulty_sheet_is_refused(sheets, tmp_path, spoil, message):
    save(sheets[0], spoil(filled(sheets[0])))
    with pytest.raises(CpccError, match=message):
        read_sheets(read_key(tmp_path / "key.json"), sheets[:1])


def test_another_studys_key_is_refused(sheets, tmp_path):
    other = write_sheets(tmp_path / "other", DIALOGUES, SYSTEMS, None, examples=30, raters=2, seed=2)
    save(sheets[0], filled(sheets[0]))
    with pytest.raises(CpccError, match="is not in this key"):
        read_sheets(other, sheets[:1])


def test_the_command_samples_one_direction_and_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header = "dialogue,source_language,target_language,source\n"
    (tmp_path / "chat.csv").write_text(header + "1,en,de,Hello\n1,de,en,Hallo\n" * 5)
    (tmp_path / "out.txt").write_text("Hallo\nHello\n" * 5)
    command = [
        "ratings",
        "write",
        "chat.csv",
        "a=out.txt",
        "--output=study",
        "--direction=de-en",
        "--examples=4",
    ]
    main(command)
    sheets = [[row["translation"] for row in rows_of(path)] for path in tmp_path.glob("study/sheets/*.csv")]
    assert sheets == [["[en] Hello"] * 4] * 3
    with pytest.raises(SystemExit, match="is not empty"):
        main(command)
