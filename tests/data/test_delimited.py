import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcc.data.formats.delimited import read_table
from cpcc.errors import CpccError


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "sheet.csv").write_bytes(content.encode())
        return read_table(tmp_path / "sheet.csv", ["item_id", "text"])

    return read


@pytest.mark.parametrize(
    "content",
    [
        'item_id,text\n007,NA\n8,"a, b\nc"\n',
        '\ufeffitem_id;text\r\n007;NA\r\n8;"a, b\r\nc"',
        ' Item ID \tTEXT\n007\tNA\n8\t"a, b\nc"\n',
        'item_id, text\n007, NA\n8, "a, b\nc"\n',
        'Ratings "May, 2024\n\nitem-id,text,,\n007,NA,,\n,,,\n\n8,"a, b\nc",,\n',
        'sep=;\nitem_id;text\n007;NA\nitem_id;text\n8;"a, b\nc"\n',
    ],
)
def test_ways_of_saving_give_the_same_cells(read, content):
    assert [cells for _, cells in read(content)] == [
        {"item_id": "007", "text": "NA"},
        {"item_id": "8", "text": "a, b\nc"},
    ]


def test_rows_keep_extra_columns_and_know_their_first_line(read):
    assert read('Title\nitem_id,text,Note\n1," a\nb",x\n\n2,c\n') == [
        (3, {"item_id": "1", "text": " a\nb", "note": "x"}),
        (6, {"item_id": "2", "text": "c", "note": ""}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header with the columns item_id, text"),
        ("item_id,text,Text\n", "line 1: two columns are named 'text'"),
        ("item_id,text\n1,a\n2,Hello, you\n", "line 3: the header has 2 cells and this row has 3"),
        ("item_id,text\n1,Hello\nyou\n", "line 3: the header has 2 cells and this row has 1"),
        ('item_id,text\n1,"Hello\n2,you\n', "line 2: .* must end with one"),
        ('item_id,text\n1,"Hello\n2,It is 15"\n', "line 2: a quote opens a cell here that takes in"),
        ('item_id\ttext\tnote\n1\t"Hello\n2\tIt is 15"\n', "line 2: a quote opens a cell here"),
        (
            'item_id\ttext\tnote\n1\t"Hello\ta\n2\tOK\n\n3\tIt is 15"\tb\n',
            "line 2: a quote opens a cell here",
        ),
        pytest.param('item_id,text\n1,"' + "a\n" * 100_000 + '"', "line 2: .* passes the limit", id="lines"),
        pytest.param(f"item_id,text\n1,{'a' * 200_000}\n", "line 2: a cell passes the limit", id="long"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(CpccError, match=message):
        read(content)


def test_a_quote_in_an_unquoted_tsv_does_not_swallow_rows(read):
    rows = read('item_id\ttext\n1\t"Hello, I need help\n2\tWhich size?\n3\tIt is 15"\n')
    assert [cells["text"] for _, cells in rows] == ['"Hello, I need help', "Which size?", 'It is 15"']


@given(st.lists(st.text('a ,"', max_size=6)))
def test_each_line_of_an_unquoted_tsv_is_a_row(tmp_path_factory, texts):
    texts = ['"Hi" there', *texts]
    path = tmp_path_factory.getbasetemp() / "sheet.tsv"
    path.write_text("item_id\ttext\n" + "".join(f"7\t{text}\n" for text in texts))
    assert [cells["text"] for _, cells in read_table(path, ["item_id", "text"])] == texts
