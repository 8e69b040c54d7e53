import pytest

from cpcc.data.tabular import Row, read_table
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
    assert [row.cells for row in read(content)] == [
        {"item_id": "007", "text": "NA"},
        {"item_id": "8", "text": "a, b\nc"},
    ]


def test_rows_keep_extra_columns_and_know_their_first_line(read):
    assert read('Title\nitem_id,text,Note\n1," a\nb",x\n\n2,c\n') == [
        Row(3, {"item_id": "1", "text": " a\nb", "note": "x"}),
        Row(6, {"item_id": "2", "text": "c", "note": ""}),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header with the columns item_id, text"),
        ("item_id,text,Text\n", "line 1: two columns are named 'text'"),
        ("item_id,text\n1,a\n2,Hello, you\n", "line 3: the header has 2 cells and this row has 3"),
        ("item_id,text\n1,Hello\nyou\n", "line 3: the header has 2 cells and this row has 1"),
        ('item_id,text\n1,"Hello\n2,you\n', "line 2: .* must end with one"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(CpccError, match=message):
        read(content)
