import bz2
import csv
import gzip
import io
import json
import lzma
from itertools import combinations

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data import text as text_files
from cpcc.data.parallel.files import AlignedFiles, PairPicker, SingleFile
from cpcc.data.parallel.sources import find_parallel, find_texts
from cpcc.errors import CpccError

EN_DE = ("en", "de")
PAIRS = [
    ("I would like a large coffee, please.", "Ich möchte bitte einen großen Kaffee."),
    ('She said "thank you" and left.', 'Sie sagte "danke schön" und ging.'),
    ("We are waiting for the next train.", "Wir warten auf den nächsten Zug."),
    ("NA", "007"),
]
SWAPPED = [pair[::-1] for pair in PAIRS]
CHINESE = [("Hello, how are you today?", "你好，你今天好吗？"), ("I like tea.", "我很喜欢喝茶。")] * 3


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def save(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def save_aligned(folder, pairs):
    for side, language in enumerate(EN_DE):
        save(folder / f"x.{language}", tsv([pair[side]] for pair in pairs))


def read(path, languages=None, **options):
    return list(find_parallel([str(path)], languages, **options).pairs())


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_spreadsheet(cell):
    return '"' + cell.replace('"', '""') + '"' if '"' in cell or "," in cell else cell


SAVED_FORMS = {
    "x.tsv.gz": gzip.compress(tsv(PAIRS).encode()),
    "x.tsv.xz": lzma.compress(tsv(PAIRS).encode()),
    "x.tsv.bz2": bz2.compress(tsv(PAIRS).encode()),
    "x.tsv.zst": pa.compress(tsv(PAIRS).encode(), "zstd", asbytes=True),
    "bom.tsv": tsv(PAIRS).encode("utf-8-sig"),
    "utf16.txt": tsv(PAIRS).replace("\n", "\r\n").encode("utf-16"),
    "windows.tsv": tsv(PAIRS).encode("cp1252"),
    "unended.tsv": tsv(PAIRS).rstrip(),
    "trailing-tabs.tsv": tsv((*pair, "", "") for pair in PAIRS),
    "header.tsv": tsv([("Source", "Target"), *PAIRS]),
    "titled.tsv": tsv([["Export"], ("id", " DE", "en-US"), *(("1", *pair) for pair in SWAPPED)]),
    "quoted.tsv": tsv(map(as_spreadsheet, pair) for pair in PAIRS),
    "x.de-en.tsv": tsv(SWAPPED),
    "de-en/x.tsv": tsv(SWAPPED),
    "x.deu-eng.tsv": tsv(SWAPPED),
    "x.de_DE-en_US.tsv": tsv(SWAPPED),
    "x.de-en": tsv(SWAPPED),
    "mac.tsv": tsv(PAIRS).replace("\n", "\r").encode("mac_roman"),
    "credits.tsv": tsv((*pair, "CC-BY 2.0 (France) Attribution: tatoeba.org #1 (CM)") for pair in PAIRS),
    "scores.tsv": tsv(("1.06", "https://example.org/a", *pair) for pair in PAIRS),
    "tatoeba.txt": tsv(("deu", "eng", *pair) for pair in SWAPPED),
    "scored.tsv": tsv([("src", "mt", "ref"), *((en, "Von der Maschine.", de) for en, de in PAIRS)]),
    "flores.tsv": tsv([("sentence_deu_Latn", "sentence_eng_Latn"), *SWAPPED]),
    "origin.tsv": tsv([("source", "de", "en"), *(("web", *pair) for pair in SWAPPED)]),
    "plain.csv": as_csv(PAIRS),
    "semicolons.csv": as_csv(PAIRS, delimiter=";"),
    "tabs.csv": tsv(PAIRS),
    "header.txt": as_csv([("id", "de", "en"), *(("1", *pair) for pair in SWAPPED)]),
    "turns.csv": as_csv(
        [("source_language", "target_language", "source", "reference"), *(("de", "en", *p) for p in SWAPPED)]
    ),
    "hub.jsonl": jsonl({"id": 1, "translation": {"de": de, "fr": "Oui", "en": en}} for en, de in PAIRS),
    "flat.json": json.dumps({"data": [{"src": en, "tgt": de} for en, de in PAIRS]}, indent=1),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_file_as_people_save_it_gives_the_same_pairs(tmp_path, name):
    assert read(save(tmp_path / name, SAVED_FORMS[name]), EN_DE) == PAIRS


def test_chinese_is_read_from_gb18030(tmp_path):
    assert read(save(tmp_path / "en-zh.tsv", tsv(CHINESE).encode("gb18030"))) == CHINESE


def test_a_tsv_may_open_with_markup(tmp_path):
    pairs = [("<html> is the root.", "<html> ist die Wurzel."), PAIRS[0]]
    assert read(save(tmp_path / "en-de.tsv", tsv(pairs))) == pairs


def test_a_record_that_lacks_a_language_has_an_empty_side(tmp_path):
    rows = [{"translation": {"en": "Yes", "fr": "Oui"}}, {"translation": {"en": "No", "de": "Nein"}}]
    assert read(save(tmp_path / "x.jsonl", jsonl(rows)), EN_DE) == [("Yes", ""), ("No", "Nein")]


def test_a_sentence_in_quotes_keeps_them(tmp_path):
    pairs = [('"Good morning."', '"Guten Morgen."'), PAIRS[0]]
    assert read(save(tmp_path / "en-de.tsv", tsv(pairs))) == pairs


def test_utf8_that_starts_after_the_encoding_sample_is_not_garbled(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "ENCODING_SAMPLE_BYTES", 30)
    assert read(save(tmp_path / "en-de.tsv", tsv(PAIRS))) == PAIRS


LINE = st.text("aü\r\x85\u2028\u2029\x0b\x0c\t ").map("Grüße {} schön".format)


@given(st.lists(st.tuples(LINE, LINE), min_size=1))
def test_only_a_line_feed_ends_a_line(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("aligned")
    save_aligned(folder, pairs)
    assert list(PairPicker(EN_DE).pairs(AlignedFiles((folder / "x.en", folder / "x.de"), EN_DE))) == pairs


@pytest.mark.parametrize("given_as", [".", "x.de", "x.*"])
def test_aligned_files_are_found_from_a_folder_a_side_or_a_pattern(tmp_path, given_as):
    save_aligned(tmp_path, PAIRS)
    save(tmp_path / "README.md", "Notes\n")
    text = find_parallel([str(tmp_path / given_as)], None)
    assert (text.languages, list(text.pairs())) == (EN_DE, PAIRS)


def test_files_of_both_kinds_and_both_orders_are_read_together_and_once(tmp_path):
    save_aligned(tmp_path, PAIRS)
    paths = [str(tmp_path), save(tmp_path / "more" / "y.de-en.tsv", tsv(SWAPPED))]
    assert list(find_parallel(paths, EN_DE).pairs()) == PAIRS * 2


def test_the_fingerprint_follows_content_and_not_the_path(tmp_path):
    def fingerprint(name, pairs):
        return find_parallel([save(tmp_path / name, tsv(pairs))], EN_DE).fingerprint

    assert fingerprint("a.tsv", PAIRS) == fingerprint("b/c.tsv", PAIRS) != fingerprint("a.tsv", PAIRS[:3])


BAD_FILES = {
    "x.tsv": (tsv(PAIRS), "data.languages"),
    "swapped.en-de.tsv": (tsv(SWAPPED), "sides are swapped"),
    "swapped.zh-en.tsv": (tsv(CHINESE), "sides are swapped"),
    "script.en-zh.tsv": (tsv(PAIRS), "zh side is not in that language's script"),
    "short.en-de.tsv": (tsv([*PAIRS, ["alone"]]), "line 5: expected 2 .* found 1"),
    "wide.en-de.tsv": (tsv([*PAIRS, "abc"]), "line 5: expected 2 .* found 3"),
    "empty.en-de.tsv": ("\n\n", "no sentence pair"),
    "long.en-de.tsv": (tsv(PAIRS) + "a" * 1_000_001, "line 5: over 1,000,000 characters"),
    "late.en-de.tsv": (tsv([["Yes " * 50, "Ja"]] * 6000).encode() + b"a\t\xff\n", "line 6001: not valid"),
    "stray.en-de.tsv": (tsv(PAIRS * 9).encode() + b"a\t\xfc\n", "line 37: not valid utf-8"),
    "twice.en-de.tsv": (tsv(PAIRS).encode().decode("cp1252"), "garbled"),
    "french.en-de.tsv": (tsv([("en", "fr"), *PAIRS]), "the header is en, fr"),
    "unclear.en-de.tsv": (tsv([["Yes", "Yes", "Yes"]]), "3 columns and no header.*--columns en=2,de=3"),
    "loose.en-de.csv": ("Hi,Hallo\nYes,Ja\nNo, thanks,Nein\n", "line 3: expected 2 .* found 3"),
    "inches.en-de.csv": ('en;de\nHi;"Hallo\nIt is;15"\n', "line 2: a quote opens a cell"),
    "other.en-de.jsonl": (jsonl([{"question": "Hi"}] * 2), "has the fields question.*--columns"),
    "list.en-de.jsonl": (jsonl([{"en": "Hi", "de": ["Hallo"]}] * 2), "record 1: 'de' is not text"),
    "cut.en-de.jsonl": (jsonl([{"en": "Hi", "de": "Hallo"}] * 2) + '{"en', "line 3: not valid JSON"),
    "splits.en-de.json": (
        json.dumps({split: [{"en": "Hi", "de": "Hallo"}] for split in ("test", "train")}),
        "several lists of records: test, train",
    ),
    "labels.en-de.tsv": (tsv((*pair, "eng", "deu") for pair in PAIRS), "choose two with --columns"),
    "titled.en-de.csv": ("Export\n" + as_csv(PAIRS), "line 1: expected 2 columns and found 1"),
    "old.en-de.sgm": ('<srcset setid="x">', "older SGML. Put the text of each <seg> on a line"),
    "cut.en-de.tsv.gz": (SAVED_FORMS["x.tsv.gz"][:-20], "cannot be read"),
    "cut.en-de.tsv.zst": (SAVED_FORMS["x.tsv.zst"][:-20], "cannot be read"),
    "alone.en-de.en": ("Hello\n", "no alone.en-de.de beside it"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_when_it_is_found(tmp_path, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(CpccError, match=f"{name}.*{cause}"):
        find_parallel([save(tmp_path / name, content)], None)


def test_unequal_sides_are_refused_with_both_counts(tmp_path):
    save_aligned(tmp_path, PAIRS)
    save(tmp_path / "x.de", "Hallo\nDanke\n")
    with pytest.raises(CpccError, match=r"x\.en has 4 lines but .*x\.de has 2"):
        find_parallel([str(tmp_path)], None)


def test_a_file_named_for_other_languages_is_refused(tmp_path):
    with pytest.raises(CpccError, match="named as en-zh, but the corpus is en-de"):
        read(save(tmp_path / "x.en-zh.tsv", tsv(CHINESE)), EN_DE)


THREE_WAYS = {"en": "Thank you", "de": "Danke schön", "zh": "谢谢"}


@pytest.mark.parametrize(
    "files",
    [
        {f"x.{language}": text for language, text in THREE_WAYS.items()},
        {"x.tsv": tsv([THREE_WAYS, THREE_WAYS.values()])},
        {f"{b}-{a}/x.tsv": tsv([(THREE_WAYS[b], THREE_WAYS[a])]) for a, b in combinations(THREE_WAYS, 2)},
    ],
    ids=["sides", "columns", "folders"],
)
def test_each_pair_of_several_languages_gets_its_own_text(tmp_path, files):
    for name, content in files.items():
        save(tmp_path / name, content)
    texts = find_texts([str(tmp_path)], list(THREE_WAYS))
    assert {text.languages: list(text.pairs()) for text in texts} == {
        (a, b): [(THREE_WAYS[a], THREE_WAYS[b])] for a, b in combinations(THREE_WAYS, 2)
    }
    chosen = find_texts([str(tmp_path)], list(THREE_WAYS), directions=["zh-de"])
    assert [text.languages for text in chosen] == [("de", "zh")]


@pytest.mark.parametrize(
    ("name", "cause"), [("x.tsv", "which two of en, de, zh"), ("x.en-fr.tsv", "named as en-fr")]
)
def test_among_several_languages_a_file_must_say_that_it_has_two_of_them(tmp_path, name, cause):
    with pytest.raises(CpccError, match=cause):
        find_texts([save(tmp_path / name, tsv(PAIRS))], list(THREE_WAYS))


def test_a_path_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(CpccError, match=r"missing\*: no parallel text"):
        read(tmp_path / "missing*")


def test_quotes_around_only_the_cells_with_commas_are_not_text(tmp_path):
    pairs = [PAIRS[0], PAIRS[2]]
    assert read(save(tmp_path / "en-de.tsv", tsv(map(as_spreadsheet, pair) for pair in pairs))) == pairs


def test_a_cell_without_commas_may_keep_bare_quotes_beside_those(tmp_path):
    rows = [map(as_spreadsheet, PAIRS[0]), *PAIRS[1:]]
    assert read(save(tmp_path / "en-de.tsv", tsv(rows))) == PAIRS


def test_a_title_does_not_make_a_header_of_each_rows_languages(tmp_path):
    rows = [("Export", "", "", ""), *(("deu", "eng", *pair) for pair in SWAPPED)]
    assert read(save(tmp_path / "x.tsv", tsv(rows)), EN_DE) == [("", ""), *PAIRS]


def test_a_first_row_that_may_be_a_header_is_named(tmp_path, caplog):
    read(save(tmp_path / "a.csv", as_csv(PAIRS)), EN_DE)
    assert not caplog.text
    read(save(tmp_path / "b.csv", as_csv([("Original", "Translated"), *PAIRS])), EN_DE)
    assert "'Original, Translated', is read as a pair" in caplog.text


@pytest.mark.parametrize("header", [("German", "English"), ("Deutsch", "ENGLISCH "), ("allemand", "en")])
def test_a_header_may_give_the_languages_by_name(tmp_path, header):
    assert read(save(tmp_path / "a.csv", as_csv([header, *SWAPPED])), EN_DE) == PAIRS


SENTENCE = st.text('aü ,;"|').map("Grüße {} schön".format)


@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1), st.sampled_from(",;\t"), st.booleans())
def test_what_a_spreadsheet_saves_comes_back(tmp_path_factory, pairs, delimiter, quote_all):
    text = as_csv(
        [EN_DE, *pairs], delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    path = tmp_path_factory.getbasetemp() / "x.csv"
    save(path, text)
    assert list(PairPicker(EN_DE).pairs(SingleFile(path, EN_DE))) == pairs


def test_columns_choose_by_name_or_number_and_change_the_fingerprint(tmp_path):
    rows = [("Yes", de, en, de.upper()) for en, de in PAIRS]
    named = save(tmp_path / "a.csv", as_csv([("Note", "German", "English", "Loud"), *rows]))
    assert read(named, EN_DE, columns={"en": "english", "de": "german", "source": "body"}) == PAIRS
    assert read(save(tmp_path / "b.tsv", tsv(rows)), EN_DE, columns={"en": "3", "de": "2"}) == PAIRS
    first, second = (find_parallel([named], EN_DE, {"en": "english", "de": de}) for de in ("german", "loud"))
    assert first.fingerprint != second.fingerprint


@pytest.mark.parametrize(
    ("english", "chinese"),
    [("eng", "zho"), ("eng_Latn", "cmn_Hans"), ("en_US", "zh_CN"), ("EN", "zh-tw.txt")],
)
def test_a_side_may_end_in_any_code_of_its_language(tmp_path, english, chinese):
    for side, suffix in enumerate((english, chinese)):
        save(tmp_path / f"x.{suffix}", tsv([pair[side]] for pair in CHINESE))
    for languages in (None, ("eng", "cmn")):
        text = find_parallel([str(tmp_path)], languages)
        assert (text.languages, list(text.pairs())) == (("en", "zh"), CHINESE)


TRADITIONAL = [(english, chinese.replace("吗", "嗎").replace("欢", "歡")) for english, chinese in CHINESE]
BOTH_SCRIPTS = {
    "rows": {
        "x.tsv": tsv(
            [*(("eng", "cmn_Hans", *p) for p in CHINESE), *(("eng", "cmn_Hant", *p) for p in TRADITIONAL)]
        )
    },
    "columns": {
        "x.tsv": tsv(
            [("en", "zh-CN", "zh-TW"), *((*a, b[1]) for a, b in zip(CHINESE, TRADITIONAL, strict=True))]
        )
    },
    "sides": {
        f"x.{code}": tsv([pair[side]] for pair in pairs)
        for code, side, pairs in (("en", 0, CHINESE), ("zh_CN", 1, CHINESE), ("zh_TW", 1, TRADITIONAL))
    },
}


@pytest.mark.parametrize("form", BOTH_SCRIPTS)
def test_two_scripts_are_never_mixed_and_either_can_be_chosen(tmp_path, form):
    for name, content in BOTH_SCRIPTS[form].items():
        save(tmp_path / name, content)
    with pytest.raises(CpccError, match=r"zh_Hans and zh_Hant.*--languages en zh_Hans"):
        read(tmp_path, ("en", "zh"))
    simplified, traditional = (find_parallel([str(tmp_path)], ("en", tag)) for tag in ("zh-CN", "zh-TW"))
    assert [[pair for pair in text.pairs() if all(pair)] for text in (simplified, traditional)] == [
        CHINESE,
        TRADITIONAL,
    ]
    assert traditional.languages == ("en", "zh") and simplified.fingerprint != traditional.fingerprint


def test_files_named_for_two_scripts_are_not_mixed(tmp_path):
    save(tmp_path / "a.en-zh_CN.tsv", tsv(CHINESE))
    save(tmp_path / "b.en-zh_TW.tsv", tsv(TRADITIONAL))
    with pytest.raises(CpccError, match="zh_Hans and zh_Hant"):
        read(tmp_path)


def test_a_folders_dev_and_test_sets_are_not_trained_on(tmp_path, caplog):
    names = ("train.tsv", "valid.tsv", "test/part-1.tsv", "newstest2019.tsv")
    for name, pair in zip(names, PAIRS, strict=True):
        save(tmp_path / name, tsv([pair]))
    assert read(tmp_path, EN_DE, purpose="train") == PAIRS[:1] and "valid.tsv" in caplog.text
    assert read(tmp_path, EN_DE, purpose="dev") == PAIRS[1:2]
    assert read(tmp_path / "valid.tsv", EN_DE, purpose="train") == PAIRS[1:2]
    assert f"Training on {tmp_path / 'valid.tsv'}," in caplog.text
    read(tmp_path / "te*", EN_DE, purpose="train")
    assert f"Training on {tmp_path / 'test'}," in caplog.text
    (tmp_path / "train.tsv").unlink()
    with pytest.raises(CpccError, match="has no train set"):
        read(tmp_path, EN_DE, purpose="train")


def test_a_folder_gives_its_other_formats_only_where_it_has_no_lines(tmp_path, caplog):
    save(tmp_path / "part-1.jsonl", SAVED_FORMS["hub.jsonl"].replace('"fr": "Oui", ', ""))
    save(tmp_path / "dataset_info.json", '{"description": "Pairs"}')
    assert read(tmp_path) == PAIRS and "dataset_info.json" in caplog.text
    save_aligned(tmp_path, PAIRS[:1])
    assert read(tmp_path) == PAIRS[:1] and "part-1.jsonl, beside" in caplog.text


def test_the_wmt_test_set_is_read_whole(corpora):
    assert len(read(corpora / "newstest2019" / "*.zh-en.*")) == 2000
