from datetime import UTC, datetime

import pytest

from shop.sales.models import Product
from tests.shop.sales.importing.conftest import said, shop, variants

SIZES = "ID,Type,SKU,Name,Parent,Stock,Regular price,Attribute 1 name,Attribute 1 value(s)\n"


def test_a_variation_finds_its_parent_by_sku_or_id_wherever_it_is(load):
    load(f"""{SIZES}\
2,variation,,Tee - S,id:1,,5,Size,S
4,variation,,Cap - L,CAP,,7,Size,L
1,variable,,Tee,,,,Size,"S, M"
3,variable,cap,Cap,,,,Size,L
5,variation,,Tee - M,id:1,,6,Size,M
""")
    assert list(shop()) == ["tee", "cap"]
    assert variants("label", "price") == [("S", 500), ("M", 600), ("L", 700)]


def test_parents_with_one_sku_keep_their_own_variations(load):
    load(f"""{SIZES}\
1,variable,X,Tee,,,,Size,S
2,variation,,,X,,5,Size,S
3,variable,X,Cap,,,,Size,S
4,variation,,,X,,7,Size,S
""")
    assert [(str(name), price) for name, price in variants("product", "price")] == [
        ("Tee", 500),
        ("Cap", 700),
    ]


def test_any_value_becomes_each_value_that_no_variation_names(load):
    load(f"""{SIZES}\
1,variable,,Tee,,,,Size,"S, M, 1\\,5 m"
2,variation,,,id:1,5,10,Size,
3,variation,,,id:1,1,12,Size,M
""")
    assert variants("label", "price", "stock") == [
        ("S", 1000, 3),
        ("1,5 m", 1000, 2),
        ("M", 1200, 1),
    ]


def test_stock_held_on_the_parent_is_shared_and_never_multiplied(load):
    report = load(f"""{SIZES}\
1,variable,,Tee,,7,,Size,"S, M, L"
2,variation,,,id:1,parent,5,Size,S
3,variation,,,id:1,,5,Size,M
4,variation,,,id:1,20,5,Size,L
""")
    assert variants("stock") == [4, 3, 20]
    assert 'Row 2, column "Stock": One quantity covers several variants' in said(report.notes)


@pytest.mark.parametrize(
    ("in_stock", "quantity", "expected"),
    [("1", "", None), ("0", "", 0), ("backorder", "", None), ("1", "4", 4), ("0", "'-3", 0)],
)
def test_in_stock_with_no_quantity_is_untracked(load, in_stock, quantity, expected):
    load(f"Type,Name,In stock?,Stock,Regular price\nsimple,Mug,{in_stock},{quantity},5")
    assert variants("stock") == [expected]


@pytest.mark.parametrize(
    ("published", "visibility", "expected"),
    [
        ("1", "visible", "active"),
        ("1", "search", "active"),
        ("1", "hidden", "draft"),
        ("0", "visible", "draft"),
        ("-1", "visible", "draft"),
        ("'-1", "visible", "draft"),
        ("−1", "visible", "draft"),
        ("2", "visible", "draft"),
    ],
)
def test_drafts_private_and_hidden_products_stay_hidden(load, published, visibility, expected):
    load(f"Name,Published,Visibility in catalog,Regular price\nMug,{published},{visibility},5")
    assert Product.objects.get().status == expected


def test_only_a_variation_that_was_switched_off_is_off_sale(load):
    load("""
        ID,Type,Name,Published,Parent,Regular price,Attribute 1 name,Attribute 1 value(s)
        1,variable,Tee,-1,,,Size,"S, M"
        2,variation,,-1,id:1,5,Size,S
        3,variation,,0,id:1,5,Size,M
    """)
    assert variants("is_active") == [True, False]


def test_escapes_are_undone(load):
    load(r"""
        Type,Name,Short description,Description,Categories,Tags,Regular price
        simple,Salt &amp; Pepper,'- Small,One\nTwo\n\nC:\\new,"Home > Pots\, Pans, Sale","a\, b",5
    """)
    product = shop()["salt-pepper"]
    assert product["name"] == "Salt & Pepper"
    assert product["description"] == "<p>- Small</p><p>One<br>Two</p><p>C:\\new</p>"
    assert product["categories"] == ["Home > Pots, Pans", "Sale"]


def test_attributes_that_are_not_options_join_the_description(load):
    load("""
        Type,Name,Description,Regular price,Attribute 1 name,Attribute 1 value(s)
        simple,Mug,Tall,5,Colour,"Blue, White"
    """)
    assert shop()["mug"]["description"] == "<p>Tall</p><ul><li>Colour: Blue, White</li></ul>"


def test_a_sale_runs_to_the_end_of_its_last_day(load):
    load("""
        Name,Regular price,Sale price,Date sale price starts,Date sale price ends
        Mug,"19,99","9,5",2090-03-01 0:00:00,2090-03-07 23:59:59
    """)
    assert variants("regular_price", "sale_price", "sale_starts", "sale_ends") == [
        (1999, 950, datetime(2090, 3, 1, tzinfo=UTC), datetime(2090, 3, 8, tzinfo=UTC))
    ]


@pytest.mark.parametrize(
    ("unit", "weight", "grams"),
    [("kg", "1.250", 1250), ("lbs", ".5", 227), ("oz", "2", 57), ("g", "80", 80)],
)
def test_a_variation_weighs_what_its_parent_does_in_the_headers_unit(load, unit, weight, grams):
    load(f"""
        ID,Type,Name,Parent,Weight ({unit}),Regular price
        1,variable,Tee,,{weight},
        2,variation,,id:1,,"5,50"
    """)
    assert variants("grams") == [grams]


def test_tax_status_and_class(load):
    report = load("""
        Name,Regular price,Tax status,Tax class
        A,5,taxable,
        B,5,taxable,reduced-rate
        C,5,none,reduced-rate
        D,5,shipping,
    """)
    classes = [each["tax_class"] for each in shop().values()]
    assert classes == ["standard", "reduced-rate", "exempt", "exempt"]
    assert 'Row 3, column "Tax class"' in said(report.notes)


def test_what_the_shop_cannot_sell_is_listed_as_skipped(load):
    report = load(f"""{SIZES}\
1,grouped,,Set,,,,,
2,external,,Flag,,,5,,
3,"simple, downloadable, virtual",,Song,,,5,,
4,simple,,Unpriced,,,,,
5,variable,,Empty,,,,,
6,variation,,Orphan,id:99,,5,Size,S
7,variable,,Tee,,,,Size,"S, M"
8,variation,,,id:7,,5,Size,S
9,variation,,,id:7,,6,Size,S
10,variation,,,id:7,,,Size,M
""")
    assert variants("label", "price") == [("S", 500)]
    assert sorted(row for each in report.skipped for row in each.rows) == [2, 3, 4, 5, 6, 7, 10, 11]


def test_a_real_export(load, shared):
    report = load((shared / "data/catalogues/woocommerce.csv").read_bytes())
    assert (report.products.new, report.skipped.count) == (14, 4)
    assert Product.objects.get(handle="v-neck-t-shirt").variants.count() == 9
    belt = shop()["belt"]
    assert belt["variants"] == [[[], "woo-belt", 6500, 5500, None, None, None, 544, True]]
    assert belt["categories"] == ["Clothing > Accessories"]
