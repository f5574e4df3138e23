"""Files as people and spreadsheets save them, and bad ones."""

import csv
import io
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shop.core.sheets import files
from shop.sales.importing import BadFile, sheet
from shop.sales.models import Product
from tests.shop.sales.importing.conftest import said, shop, variants

CLEAN = "name,price,stock\nCrème brûlée,19.99,3\nMug,1250.5,\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("name,price,stock", " NAME , Price,STOCK,,"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("1250.5", '"$1,250.50"'),
        CLEAN.replace("3\n", "3.0\nname,price,stock\n"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("19.99", "１９．９９"),
        f"```csv\n{CLEAN}```\n",
        "Price list, spring\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_same_shop(load, content):
    load(content)
    assert list(shop()) == ["creme-brulee", "mug"]
    assert Product.objects.first().name == "Crème brûlée"
    assert variants("price", "stock") == [(1999, 3), (125050, None)]


def test_an_accent_far_into_the_file_decides_its_encoding(load):
    load(("name,price\n" + ",\n" * 5000 + "Café,5\n").encode("cp1252"))
    assert Product.objects.get().name == "Café"


def test_another_encoding_can_be_named(load):
    load("name,price\nКружка,5".encode("cp1251"), encoding="cp1251")
    assert list(shop()) == ["кружка"]


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
def test_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    path = tmp_path / "a.csv"
    path.write_bytes(f"name,price\n{text},5\n".encode())
    assert sheet.Sheet(path).encoding == "utf_8"


def test_every_fault_is_named_by_row_and_column_and_nothing_changes(load, refuse):
    load("name,price\nMug,5")
    message = refuse(f"""
        Name,Price,Stock,Status,Description
        Mug,6,1,active,"Two
        lines"

        Hat,cheap,1.5,maybe,
        Pen,,1,,
        Ink,-1,,,
        {"x" * 256},1,,,
        Cup,19,99,1,active,Tall
        ,5,,,
    """)
    assert [line.split(": ")[0] for line in message.splitlines()] == [
        'Row 4, column "Status"',
        'Row 4, column "Stock"',
        'Row 4, column "Price"',
        'Row 5, column "Price"',
        'Row 6, column "Price"',
        'Row 7, column "Name"',
        'Row 8, column "Description"',
        'Row 9, column "Name"',
    ]


def test_a_fault_in_the_last_of_many_batches_changes_nothing(refuse):
    rows = "".join(f"Mug {number},5,Mugs\n" for number in range(900))
    assert "Row 902" in refuse(f"name,price,categories\n{rows}Hat,x,")


def test_the_list_of_faults_is_bounded(refuse):
    message = refuse("name,price,stock\n" + "".join(f"Hat,x,1\nMug,x{n}x{n}\n" for n in range(300)))
    assert len(message.splitlines()) == 101
    assert "and 280 more" in message
    assert message.endswith("And 201 more.")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "No header row"),
        ("first name,email\nAda,a@b.test", "No header row"),
        ("name,price\n", "no products below the header"),
        ("name,brand\nMug,Acme", 'Row 2, column "price": The file has no such column'),
        ("name,price,Price\nMug,1,2", 'Row 1, column "Price": It says the same as'),
        ('name,price\nMug,1\n"Hat,2\nPen,3\n', "Row 3: A quotation mark is not closed"),
        (
            "name,size,price\nTee,S,1\nTee,s,2",
            'Row 3, column "size": It repeats the variant in row 2',
        ),
        ("name,price,weight\nMug,1,2", 'Row 2, column "weight": Give the unit'),
        ("name,price,grams\nMug,1,#DIV/0!", 'Row 2, column "grams": A formula has failed'),
        ("name,price\n#N/A,1", 'Row 2, column "name": A formula has failed'),
        ("Type,Name,Published,Regular price\nsimple,Mug,(1),5", '"(1)" is not known'),
        ("name,price\nMug,€5", "is not an amount in USD"),
        ("name,price\nMug,0.125", "USD has 2 decimal places"),
        (b"PK\x03\x04\x14\x00\xff\xfe", "Save it as CSV UTF-8"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(refuse, content, expected):
    assert expected in refuse(content)


def test_limits_are_refused_with_their_size(refuse, monkeypatch):
    sizes = "".join(f"Tee,{size},1\n" for size in range(2049))
    assert "up to 2048 variants" in refuse(f"name,size,price\n{sizes}")
    assert "1000000 characters" in refuse(f"name,price,description\nMug,1,{'x' * 1_000_001}")
    many = ",".join(map(str, range(251)))
    assert "250 categories" in refuse(f'name,price,categories\nMug,1,"{many}"')
    monkeypatch.setattr(files, "MAX_ROWS", 2)
    assert "over 2 rows" in refuse("name,price\nA,1\nB,1\nC,1")


def test_descriptions_are_sanitised_and_pictures_stay_links(load):
    report = load("""
        name,price,description,pictures
        Mug,5,<p onclick=x()>Hi<script>x()</script></p>,"javascript:x(), https://x.test/w_1,h_2/a.jpg"
    """)
    assert shop()["mug"]["description"] == "<p>Hi</p>"
    assert shop()["mug"]["pictures"] == [("https://x.test/w_1,h_2/a.jpg", "")]
    assert 'Row 2, column "pictures": A picture is left out' in said(report.notes)


def test_filled_columns_that_are_not_imported_are_named(load):
    report = load("name,price,supplier,empty\nMug,5,123,")
    assert report.unread_columns == ["supplier"]


HEADERS = [
    "handle,name,size,sku,price,sale_price,sale_ends,stock,grams,categories,pictures",
    "Handle,Title,Option1 Name,Option1 Value,Variant Price,Compare-at price,Image Src,Type",
    "ID,Type,SKU,Name,Parent,Stock,Regular price,Attribute 1 name,Attribute 1 value(s)",
]
LIKELY = ["", "", "1", "2", "a", "b", "id:1", "a, b", "simple", "variable", "variation", "9E+99"]
CELLS = st.sampled_from(LIKELY) | st.text(st.characters(exclude_categories=["Cs"]), max_size=5)


@given(st.sampled_from(HEADERS), st.data())
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
def test_any_cells_are_imported_once_or_refused_cleanly(load, header, data):
    Product.objects.all().delete()
    width = header.count(",") + 1
    row = st.dictionaries(st.integers(0, width - 1), CELLS, max_size=4)
    usual = {"name": "Mug", "Name": "Mug", "Title": "Mug", "Attribute 1 name": "Size"}
    base = [
        usual.get(name, "5" if name.lower().endswith("price") else "") for name in header.split(",")
    ]
    file = io.StringIO(newline="")
    csv.writer(file).writerow(header.split(","))
    for cells in data.draw(st.lists(row, min_size=1, max_size=4)):
        csv.writer(file).writerow(cells.get(index, cell) for index, cell in enumerate(base))
    first = None
    with suppress(BadFile):
        load(file.getvalue().encode())
        first = shop()
        load(file.getvalue().encode())
    assert shop() == (first or {})
