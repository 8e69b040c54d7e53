import bz2
import gzip
import lzma

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data import parallel_files
from cpcc.data.parallel import find_parallel
from cpcc.data.parallel_files import AlignedFiles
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


def read(path, languages=None):
    return list(find_parallel([str(path)], languages).pairs())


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
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_file_as_people_save_it_gives_the_same_pairs(tmp_path, name):
    assert read(save(tmp_path / name, SAVED_FORMS[name]), EN_DE) == PAIRS


def test_chinese_is_read_from_gb18030(tmp_path):
    assert read(save(tmp_path / "en-zh.tsv", tsv(CHINESE).encode("gb18030"))) == CHINESE


def test_a_sentence_in_quotes_keeps_them(tmp_path):
    pairs = [('"Good morning."', '"Guten Morgen."'), PAIRS[0]]
    assert read(save(tmp_path / "en-de.tsv", tsv(pairs))) == pairs


def test_utf8_that_starts_after_the_encoding_sample_is_not_garbled(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel_files, "ENCODING_SAMPLE_BYTES", 30)
    assert read(save(tmp_path / "en-de.tsv", tsv(PAIRS))) == PAIRS


LINE = st.text("aü\r\x85\u2028\u2029\x0b\x0c\t ").map("Grüße {} schön".format)


@given(st.lists(st.tuples(LINE, LINE), min_size=1))
def test_only_a_line_feed_ends_a_line(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("aligned")
    save_aligned(folder, pairs)
    assert list(AlignedFiles((folder / "x.en", folder / "x.de"), EN_DE).pairs()) == pairs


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
    "mac.en-de.tsv": (tsv(PAIRS).replace("\n", "\r"), "carriage return"),
    "long.en-de.tsv": (tsv(PAIRS) + "a" * 1_000_001, "line 5: over 1,000,000 characters"),
    "late.en-de.tsv": (tsv([["Yes " * 50, "Ja"]] * 6000).encode() + b"a\t\xff\n", "line 6001: not valid"),
    "stray.en-de.tsv": (tsv(PAIRS * 9).encode() + b"a\t\xfc\n", "garbled"),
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


def test_a_path_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(CpccError, match=r"missing\*: no parallel text"):
        read(tmp_path / "missing*")


def test_the_wmt_test_set_is_read_whole(corpora):
    assert len(read(corpora / "newstest2019" / "*.zh-en.*")) == 2000
