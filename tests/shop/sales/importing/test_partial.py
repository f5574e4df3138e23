"""A file that holds a part of a product changes only what its rows say."""

from io import StringIO
from itertools import combinations

import pytest
from django.core.management import call_command

from shop.core import spreadsheets
from shop.sales import export
from shop.sales.models import Category, Product, Variant
from tests.shop.sales.importing.conftest import said, shop, variants

PLAIN = """\
handle,name,description,brand,tags,categories,colour,size,sku,price,grams,image
tee,Tee,Soft,Acme,cotton,Tops,Blue,S,B-S,10,200,https://x.test/blue.jpg
tee,Tee,,,,,Red,S,R-S,11,200,https://x.test/red.jpg
tee,Tee,,,,,Red,M,R-M,12,210,
"""
UNHANDLED = "".join(line.partition(",")[2] for line in PLAIN.splitlines(keepends=True))
SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Tags,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,\
Variant Price,Variant Taxable,Image Src,Image Alt Text
tee,Tee,Soft,Acme,cotton,Tops,Colour,Blue,Size,S,10,true,https://x.test/blue.jpg,Blue
tee,,,,,,,Red,,S,11,true,https://x.test/red.jpg,Red
tee,,,,,,,Red,,M,12,true,,
tee,,,,,,,,,,,,https://x.test/back.jpg,Back
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Parent,Description,Tags,Categories,Tax status,Tax class,Stock,Weight (g),Images,\
Regular price,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)
1,variable,TEE,Tee,,Soft,cotton,Tops,taxable,,9,200,https://x.test/a.jpg,,Colour,"Blue, Red",Size,"S, M"
2,variation,B-S,"Tee - Blue, S",TEE,,,,,parent,parent,,https://x.test/blue.jpg,10,Colour,Blue,Size,S
3,variation,,"Tee - Red, S",TEE,,,,,parent,parent,,https://x.test/red.jpg,11,Colour,Red,Size,S
4,variation,R-M,"Tee - Red, M",TEE,,,,,parent,4,,,12,Colour,Red,Size,M
"""  # noqa: E501


def exported():
    return b"".join(spreadsheets.encode(export.products(Product.objects.all()))).decode()


@pytest.mark.parametrize("kind", ["plain", "no handles", "Shopify", "WooCommerce", "export"])
def test_any_choice_of_a_files_rows_changes_nothing(load, kind):
    files = {"no handles": UNHANDLED, "Shopify": SHOPIFY, "WooCommerce": WOOCOMMERCE}
    load(content := files.get(kind, PLAIN))
    Product.objects.update(tax_class="reduced-rate")
    header, *rows = (exported() if kind == "export" else content).splitlines()
    before = shop()
    for count in range(1, len(rows)):
        for some in combinations(rows, count):
            report = load("\n".join([header, *some, ""]), update_stock=True)
            assert (shop(), report.skipped.count) == (before, 0), some


def test_the_red_rows_of_an_export_change_the_red_prices_unless_told_to_replace(load, tmp_path):
    load(PLAIN)
    expected = shop()
    header, _blue, *red = exported().replace("11.00", "15").splitlines()
    (path := tmp_path / "red.csv").write_text("\n".join([header, *red]), encoding="utf-8")
    call_command("import_products", str(path), stdout=(output := StringIO()))
    expected["tee"]["variants"][1][2] = 1500
    assert shop() == expected
    assert "does not list stay" in output.getvalue()

    call_command("import_products", str(path), "--replace", stdout=output)
    tee = shop()["tee"]
    assert not any(tee[name] for name in ("description", "brand", "tags", "categories"))
    assert tee["pictures"] == [("https://x.test/red.jpg", "")]
    assert list(Variant.objects.filter(is_active=False).values_list("sku", flat=True)) == ["B-S"]


def test_blank_cells_keep_their_values_but_beside_a_price_they_end_the_sale(load):
    load(PLAIN + "tee,Tee,,,,,Red,L,R-L,13,220,")
    load("sku,sale_price\nR-S,5\nR-M,6")
    load("sku,price,sale_price,grams\nR-S,,,300\nR-M,14,,")
    assert variants("regular_price", "sale_price", "grams")[1:3] == [
        (1100, 500, 300),
        (1400, None, 210),
    ]


@pytest.mark.parametrize(
    ("whole", "row"),
    [
        (PLAIN, "tee,Tee,,,,,Green,S,G-S,13,,"),
        (UNHANDLED, "Tee,,,,,Green,S,G-S,13,,"),
        (SHOPIFY, "tee,,,,,,,Green,,S,13,,,"),
    ],
    ids=["plain", "no handles", "Shopify"],
)
def test_a_new_variant_alone_joins_its_product(load, whole, row):
    load(whole)
    load(f"{whole.splitlines()[0]}\n{row}")
    assert variants("options", "is_active")[3:] == [([["Colour", "Green"], ["Size", "S"]], True)]
    assert (Product.objects.get().brand, all(variants("is_active"))) == ("Acme", True)


def test_a_new_variant_with_other_options_than_the_rest_is_refused(load, refuse):
    load(PLAIN)
    assert 'Row 2, column "size": The product' in refuse("handle,name,size,price\ntee,Tee,XL,9")
    assert "no name" in refuse(SHOPIFY.splitlines()[0] + "\ncap,Cap,,,,,,Red,,,5,,,")


def test_shopifys_type_adds_a_category_and_taxable_only_lifts_an_exemption(load):
    load(SHOPIFY)
    Product.objects.get().categories.add(Category.objects.create(name="Sale", slug="sale"))
    Product.objects.update(tax_class="exempt")
    load(SHOPIFY.replace("Tops", "Shirts"))
    tee = shop()["tee"]
    assert (tee["categories"], tee["tax_class"]) == (["Sale", "Shirts", "Tops"], "standard")


def test_a_sale_price_alone_keeps_the_regular_price_that_the_shop_has(load):
    header = "Type,SKU,Name,Regular price,Sale price\n"
    load(f"{header}simple,M,Mug,10,")
    for _ in range(2):
        load(f"{header}simple,M,Mug,,8\nsimple,H,Hat,,7")
        assert variants("regular_price", "sale_price") == [(1000, 800), (700, None)]


def lone(name="Tee - Green", parent="TEE", stock="5", size="S", colour="Green"):
    row = f"9,variation,G,{name},{parent},,,,,parent,{stock},,https://x.test/g.jpg,13"
    return f"{WOOCOMMERCE.splitlines()[0]}\n{row},Size,{size},Colour,{colour}"


@pytest.mark.parametrize(
    ("file", "forgotten"),
    [
        (lone(name=""), {}),
        (lone(parent="id:1"), {"name": "Renamed"}),
        (lone(), {"source_sku": ""}),
        (lone(parent="id:7"), {"source": "", "source_sku": ""}),
    ],
    ids=["by SKU", "by id", "imported before SKUs were kept", "made here"],
)
@pytest.mark.parametrize("replace", [False, True])
def test_a_lone_variation_is_added_to_the_parent_in_the_shop(load, file, forgotten, replace):
    load(WOOCOMMERCE)
    Product.objects.update(**forgotten)
    expected = shop()
    green = [[["Colour", "Green"], ["Size", "S"]], "G", 1300, None, None, None, 5, 200, True]
    expected["tee"]["variants"].append(green)
    expected["tee"]["pictures"].append(("https://x.test/g.jpg", ""))
    expected["tee"]["pictured"].append("https://x.test/g.jpg")
    assert load(file, replace=replace).variants.new == 1
    assert shop() == expected
    assert load(file, replace=replace).products.unchanged == 1


def test_a_lone_variation_for_any_size_gets_each_size_that_has_none(load):
    load(WOOCOMMERCE)
    load(lone(size=""))
    assert variants("label", "stock")[3:] == [("Green / S", 3), ("Green / M", 2)]
    assert load(lone(size=""), update_stock=True).products.unchanged == 1
    load(lone(size="", colour="Blue").replace(",G,", ",B,"))
    assert variants("label", "price")[::5] == [("Blue / S", 1000), ("Blue / M", 1300)]


def test_a_lone_variation_adds_nothing_to_the_stock_that_its_parent_holds(load):
    load(WOOCOMMERCE)
    assert "starts with none" in said(load(lone(stock="parent")).notes)
    assert variants("stock") == [5, 4, 4, 0]


@pytest.mark.parametrize(
    "file", [lone("Cap - Green", "CAP"), lone("Cap - Green", "id:1"), lone(parent="OTHER-TEE")]
)
def test_a_variation_of_another_product_is_skipped(load, file):
    load(WOOCOMMERCE)
    before = shop()
    assert "neither in the file nor in the shop" in said(load(file).skipped)
    assert shop() == before


def test_a_no_break_space_and_an_ampersand_are_exported_as_the_characters(load):
    load("name,price,description\nFlour,5,5\xa0kg & more\nSalt,2,x")
    Product.objects.filter(name="Salt").update(description="1&nbsp;kg")
    assert "5\xa0kg & more" in exported() and "1\xa0kg" in exported()
    assert load(exported()).products.unchanged == 2
