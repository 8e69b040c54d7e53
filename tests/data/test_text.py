import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data import text
from cpcc.data.text import COMPRESSIONS, read_lines, read_text, stream_lines
from cpcc.errors import CpccError

GERMAN = "Schöne Grüße, das macht 5 €.\n"
FRENCH = "Je suis désolé, c’est déjà expédié.\n"
CHINESE = "你好，我的订单在哪里？\n"


@pytest.mark.parametrize("repeats", [1, 100])
@pytest.mark.parametrize(
    ("content", "legacy"),
    [(GERMAN, "cp1252"), (FRENCH, "cp1252"), (FRENCH, "mac_roman"), (CHINESE, "gb18030")],
)
def test_common_encodings_give_the_same_text(tmp_path, content, legacy, repeats):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", legacy):
        (tmp_path / "file").write_bytes((content * repeats).encode(encoding))
        assert read_text(tmp_path / "file") == content * repeats
        assert list(stream_lines(tmp_path / "file")) == [content.strip()] * repeats


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_umlaut_after_a_megabyte_of_ascii_is_read(tmp_path, encoding):
    content = "Where is my order?\n" * 60_000 + GERMAN
    (tmp_path / "file").write_bytes(content.encode(encoding))
    assert read_lines(tmp_path / "file")[-1] == GERMAN.strip()


@given(st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff"))))
def test_utf8_lines_come_back_unchanged(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    assert read_lines(path) == lines


def test_only_a_line_feed_ends_a_line(tmp_path):
    (tmp_path / "file").write_bytes("a\rb\u2028c\x85d\r\n\r\n\nlast".encode())
    assert read_lines(tmp_path / "file") == ["a\rb\u2028c\x85d", "", "", "last"]


def test_a_file_with_only_carriage_returns_is_not_taken_for_one_line(tmp_path):
    (tmp_path / "file").write_bytes(b"Hello\rThanks\r")
    assert read_lines(tmp_path / "file") == list(stream_lines(tmp_path / "file")) == ["Hello", "Thanks"]


@pytest.mark.parametrize("read", [read_lines, lambda path: list(stream_lines(path))], ids=["whole", "stream"])
@pytest.mark.parametrize(
    ("content", "line"),
    [
        (GERMAN.encode() * 40 + b"Hello \xff\n" + GERMAN.encode(), 41),
        ("günstig\n".encode() + GERMAN.encode("cp1252"), 2),
        (CHINESE.encode() * 3 + b"\xfc\n", 4),
        ("Привет, где мой заказ?\n".encode() + b"\x92\n", 2),
        (GERMAN.encode("cp1252") * 40 + "günstig\n".encode(), 1),
    ],
    ids=["byte", "row", "chinese", "russian", "mostly-legacy"],
)
def test_a_file_that_is_partly_utf8_is_refused_with_the_line(tmp_path, read, content, line):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(CpccError, match=f"line {line}: not valid utf-8"):
        read(tmp_path / "file")


def test_utf8_far_down_a_legacy_stream_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "ENCODING_SAMPLE_BYTES", 300)
    (tmp_path / "file").write_bytes(GERMAN.encode("cp1252") * 40 + GERMAN.encode())
    with pytest.raises(CpccError, match="line 41: this is UTF-8"):
        list(stream_lines(tmp_path / "file"))


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_compression_is_known_by_content_and_a_cut_file_is_refused(tmp_path, suffix):
    packed = COMPRESSIONS[suffix].compress(GERMAN.encode() * 9)
    (tmp_path / "file").write_bytes(packed)
    assert read_lines(tmp_path / "file") == list(stream_lines(tmp_path / "file")) == [GERMAN.strip()] * 9
    (tmp_path / "file").write_bytes(packed[:-12])
    with pytest.raises(CpccError, match="cannot be read to its end"):
        read_text(tmp_path / "file")


def test_the_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 1000)
    (tmp_path / "file.gz").write_bytes(gzip.compress(b"a" * 1001))
    with pytest.raises(CpccError, match="the limit is 1,000"):
        read_text(tmp_path / "file.gz")


def test_a_binary_file_is_refused(tmp_path):
    (tmp_path / "chats.xlsx").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(CpccError, match=r"chats\.xlsx is not a text file"):
        read_text(tmp_path / "chats.xlsx")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "file").open("wb") as sparse:
        sparse.truncate(text.MAX_FILE_BYTES + 1)
    with pytest.raises(CpccError, match="the limit is 500,000,000"):
        read_text(tmp_path / "file")
