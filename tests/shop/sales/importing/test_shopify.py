import pytest

from shop.sales.models import Product, Variant
from tests.shop.sales.importing.conftest import said, shop, variants

OLD = (
    "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Status,Option1 Name,Option1 Value,"
    "Variant SKU,Variant Grams,Variant Inventory Qty,Variant Price,Variant Compare At Price,"
    "Variant Taxable,Image Src,Image Position,Image Alt Text,Variant Image,Variant Weight Unit\n"
)
NEW = (
    "URL handle,Title,Description,Vendor,Type,Tags,Published on online store,Status,Option1 name,"
    "Option1 value,SKU,Weight value (grams),Inventory quantity,Price,Compare-at price,Charge tax,"
    "Product image URL,Image position,Image alt text,Variant image URL,Weight unit for display\n"
)
ROWS = """\
tee,Tee,<p>Soft</p>,Acme,Shirts,"red, cotton",TRUE,active,Size,S,'007,453.59237,3,15.00,20.00,TRUE,https://x.test/b.jpg,2,Back,,lb
tee,,,,,,,,,M,T-M,200.0,,20.00,,TRUE,https://x.test/a.jpg,1,Front,https://x.test/m.jpg,kg
tee,,,,,,,,,,,,,,,,https://x.test/c.jpg,3,,,
"""


@pytest.mark.parametrize("header", [OLD, NEW])
def test_both_sets_of_headers_give_the_same_product(load, header):
    assert load(header + ROWS).format == "Shopify"
    assert shop() == {
        "tee": {
            "name": "Tee",
            "description": "<p>Soft</p>",
            "brand": "Acme",
            "tags": "red, cotton",
            "status": "active",
            "tax_class": "standard",
            "categories": ["Shirts"],
            "pictures": [
                ("https://x.test/a.jpg", "Front"),
                ("https://x.test/b.jpg", "Back"),
                ("https://x.test/c.jpg", ""),
                ("https://x.test/m.jpg", ""),
            ],
            "pictured": [None, "https://x.test/m.jpg"],
            "variants": [
                [[["Size", "S"]], "007", 1500, None, None, None, 3, 454, True],
                [[["Size", "M"]], "T-M", 2000, None, None, None, None, 200, True],
            ],
        }
    }


@pytest.mark.parametrize(
    ("published", "status", "expected"),
    [
        ("true", "active", "active"),
        ("", "", "active"),
        ("true", "Draft", "draft"),
        ("true", "archived", "draft"),
        ("true", "unlisted", "draft"),
        ("FALSE", "active", "draft"),
    ],
)
def test_only_what_is_active_and_published_is_on_sale(load, published, status, expected):
    load(f"Handle,Title,Published,Status,Variant Price\na,A,{published},{status},5")
    assert Product.objects.get().status == expected


def test_default_title_is_no_option(load):
    load("""
        Handle,Title,Option1 Name,Option1 Value,Variant Price
        a,A,Title,Default Title,5
        b,B,Title,Hardback,5
    """)
    assert variants("options") == [[], [["Title", "Hardback"]]]


def test_only_stock_with_a_tracker_is_tracked_and_what_differs_from_shopify_is_noted(load):
    report = load("""
        Handle,Title,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Price
        a,A,,4,deny,5
        b,B,,0,deny,5
        c,C,shopify,-2,continue,5
        d,D,shopify,,deny,5
    """)
    assert variants("stock") == [None, None, -2, None]
    notes = said(report.notes)
    assert 'Row 2, column "Variant Inventory Tracker": It is blank, so stock is not' in notes
    assert variants("backorders")[2:] == [True, False]
    assert 'Row 5, column "Variant Inventory Tracker": The file has no quantity' in notes


def test_gift_cards_come_in_and_digital_goods_are_listed_as_skipped(load):
    report = load("""
        Handle,Title,Option1 Name,Option1 Value,Variant Price,Gift Card,Variant Requires Shipping
        card,Card,Value,10,10,true,false
        card,,,20,20,,false
        book,Book,Kind,Paper,9,false,true
        book,,,PDF,5,,false
        song,Song,,,1,false,false
    """)
    assert variants("label") == ["10", "20", "Paper"]
    assert Product.objects.get(is_gift_card=True).handle == "card"
    assert [(each.rows, each.message[:4]) for each in report.skipped] == [
        ([5], "Book"),
        ([6], "Song"),
    ]


def test_the_rows_of_a_product_need_not_be_together(load):
    load("""
        Handle,Title,Option1 Name,Option1 Value,Variant Price
        a,,,M,6
        b,B,,,7
        a,A,Size,S,5
    """)
    assert variants("options", "price") == [
        ([["Size", "M"]], 600),
        ([["Size", "S"]], 500),
        ([], 700),
    ]


@pytest.mark.parametrize("compare_at", ["", "0.00", "5", "4"])
def test_a_compare_at_price_that_is_not_higher_is_no_sale(load, compare_at):
    load(f"Handle,Title,Variant Price,Variant Compare At Price\na,A,5,{compare_at}")
    assert (variants("price"), Variant.objects.get().struck_out(500)) == ([500], None)


@pytest.mark.parametrize(
    ("column", "value", "expected"),
    [
        ("Variant Price", "12", (1200, 2000)),
        ("Variant Price", "25", (2500, 2000)),
        ("Variant Compare At Price", "30", (1500, 3000)),
        ("Variant Compare At Price", "0", (1500, None)),
    ],
)
def test_one_price_column_alone_keeps_the_other(load, column, value, expected):
    load("Handle,Title,Variant SKU,Variant Price,Variant Compare At Price\na,A,A1,15,20")
    load(f"Handle,Variant SKU,{column}\na,A1,{value}")
    assert variants("price", "compare_at_price") == [expected]


def test_a_sale_planned_here_outlives_an_export_that_has_none(load):
    load("handle,name,price,sale_price,sale_starts\na,A,20,15,2090-01-01")
    load("Handle,Title,Variant Price,Variant Compare At Price\na,A,22,")
    assert variants("regular_price", "sale_price", "price") == [(2200, 1500, 2200)]


def test_untaxed_goods_get_a_class_of_their_own(load):
    load("Handle,Title,Variant Price,Variant Taxable\na,A,5,false")
    assert Product.objects.get().tax_class == "exempt"


def test_two_products_under_one_handle_are_refused(refuse):
    message = refuse("Handle,Title,Variant SKU,Variant Price\na,Mug,1,5\na,Hat,2,6")
    assert 'Row 3, column "Title": Row 2 gives this handle another name' in message


def test_an_export_that_broke_off_is_refused(refuse):
    message = refuse("Handle,Title,Variant Price,Status\na,A,59,draft\nb,B,5")
    assert 'Row 3, column "Variant Price": The file ends in the middle' in message


def test_a_real_export(load, shared):
    report = load((shared / "data/catalogues/shopify-home-and-garden.csv").read_bytes())
    assert (report.products.new, report.variants.new) == (20, 21)
    light = shop()["copper-light"]
    assert light["variants"] == [[[], "", 5999, None, None, None, None, 0, True]]
    assert (light["categories"], light["tags"]) == (["Indoor"], "Copper, Bedroom")


def test_options_go_by_their_numbers_wherever_their_columns_are(load):
    load("Option2 Value,Option2 Name,Option1 Value,Option1 Name,Title,Price\nRed,Colour,S,Size,A,5")
    assert variants("label") == ["S / Red"]
