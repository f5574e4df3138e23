import pytest

from shop.core.sheets import BadFile, Sheet

COLUMNS = {"order": "Order, Order number", "code": "Tracking number", "sent": "Sent"}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "file.csv").write_text(text, encoding)
        sheet = Sheet(path, COLUMNS, required=["order", "code"])
        return [(row["order"], row["code"], row.flag("sent")) for row in sheet]

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Order,Tracking number,Sent\n7,É1,1\n", "utf-8-sig"),
        ("Parcels\n\nSENT;order_number;Tracking Number;More\nWAHR; 7 ;É1;x\n;;;\n", "cp1252"),
        ("Order\tTracking number\tSent\n7\tÉ1\tyes\nTotal\t1\t\nMade on Monday\n", "utf-16"),
        ("Order,Tracking number,Sent\nOrder,Tracking number,Sent\n7,É1,1.0", "utf-8"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, text, encoding):
    assert read(text, encoding) == [("7", "É1", True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Order,Sent\n7,1\n", 'with these columns: "Tracking number"'),
        ("Order,Tracking number\n", "no rows below the header"),
        (
            "Order,Tracking number,Sent\n7,A,1\n8,B,perhaps\n9,C,perhaps\n",
            'Rows 3, 4, column "Sent"',
        ),
        ("Order,Tracking number,Sent\n7,A,1\n8,B", "Row 3.*ends in the middle"),
    ],
)
def test_a_bad_file_is_refused_whole_with_its_rows_and_columns(read, text, message):
    with pytest.raises(BadFile, match=message):
        read(text)
