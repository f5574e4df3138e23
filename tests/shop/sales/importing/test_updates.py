"""A second import updates, and does not duplicate."""

import re

import pytest

from shop.sales import stock
from shop.sales.models import Category, Picture, Product, Variant
from tests.conftest import ROOT
from tests.shop.sales.importing.conftest import said, shop, variants

TEE = """
    name,description,brand,categories,tags,status,size,sku,price,sale_price,stock,grams,pictures
    Tee,Soft,Acme,Tops,red,draft,S,T-S,10,8,3,200,https://x.test/a.jpg
    Tee,,,,,,M,T-M,11,,4,210,
"""


@pytest.mark.parametrize("name", ["shopify-apparel", "shopify-home-and-garden", "woocommerce"])
def test_the_same_export_again_changes_nothing(load, shared, name):
    content = (shared / f"data/catalogues/{name}.csv").read_bytes()
    first = load(content)
    before = shop(), variants("pk")
    second = load(content, update_stock=True)
    assert (shop(), variants("pk")) == before
    assert second.products.unchanged == first.products.new > 0


def test_stock_changes_only_when_asked(load):
    load(TEE)
    stock.count({Variant.objects.get(sku="T-S").pk: 1})
    report = load(TEE.replace(",10,", ",12,") + "    Tee,,,,,,L,T-L,11,,9,220,")
    assert variants("regular_price", "stock") == [(1200, 1), (1100, 4), (1100, 9)]
    assert "Row 2: The shop's stock differs" in said(report.notes)
    load(TEE.replace(",4,", ",,"), update_stock=True)
    assert variants("stock") == [3, 4, 9]
    load(TEE.replace(",4,", ",,"), update_stock=True, replace=True)
    assert variants("stock") == [3, None, 9]


@pytest.mark.parametrize(
    "update",
    [
        "sku,price\nT-M,20",
        "handle,size,price\ntee,m,20",
        "name,sku,price\nTee,T-S,10\nTee,T-M,20",
        "Handle,Variant SKU,Variant Price\ntee,T-M,20",
        "Type,SKU,Parent,Regular price\nvariation,T-M,id:1,20",
    ],
)
def test_a_column_that_the_file_lacks_is_left_alone(load, update):
    load(TEE)
    expected = shop()
    expected["tee"]["variants"][1][2] = 2000
    load(update, update_stock=True)
    assert shop() == expected


def test_replacing_clears_the_values_of_blank_cells(load):
    load(TEE)
    load("name,brand,size,price,sale_price\nTee,,S,10,\nTee,,M,11,", replace=True)
    assert (Product.objects.get().brand, variants("sale_price")) == ("", [None, None])


def test_replacing_takes_an_unlisted_variant_off_sale_and_can_bring_it_back(load):
    load(TEE)
    ids = variants("pk")
    report = load("name,size,price\nTee,M,11", replace=True)
    assert dict(variants("label", "is_active")) == {"S": False, "M": True}
    assert "go off sale" in said(report.notes)
    load(TEE)
    assert variants("is_active").count(False) == 1
    load(TEE, replace=True)
    assert variants("pk", "is_active") == [(pk, True) for pk in ids]


def test_a_variant_is_the_same_after_its_option_or_its_sku_is_renamed(load):
    load(TEE)
    ids = variants("pk")
    load("handle,name,size,sku,price\ntee,Tee,Small,T-S,10\ntee,,M,NEW,11")
    load("handle,name,option: Fit,price\ntee,Tee,Small,10\ntee,,M,11")
    assert variants("pk", "options", "sku") == [
        (ids[0], [["Fit", "Small"]], "T-S"),
        (ids[1], [["Fit", "M"]], "NEW"),
    ]


def test_uploaded_pictures_stay_and_linked_ones_follow_the_file(load):
    load(TEE)
    Picture.objects.create(product=Product.objects.get(), file="products/own.jpg", position=5)
    load(TEE.replace("a.jpg", "b.jpg"))
    urls = [url for url, _alt in shop()["tee"]["pictures"]]
    assert urls == ["https://x.test/b.jpg", "/media/products/own.jpg"]


def test_categories_are_made_once_and_each_gets_a_free_slug(load):
    load('name,price,categories\nA,1,Men > Shirts\nB,1,"men>SHIRTS, Women > Shirts"')
    assert sorted(Category.objects.values_list("slug", flat=True)) == [
        "men",
        "shirts",
        "women",
        "women-shirts",
    ]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("name,price", "Mug", "Mug"),
        ("name,sku,price", "Mug,A", "Mug,B"),
        ("name,sku,price", "Mug,A", "Cup,A"),
        ("name,sku,price", "Mug,A", "Mug,A"),
        ("name,price", "Mug!", "Mug?"),
        ("name,price", "☕", "🫖"),
        ("ID,Type,Name,Regular price", "1,simple,Mug", "2,simple,Mug"),
        ("ID,Type,SKU,Name,Regular price", "1,simple,A,Mug", "2,simple,A,Cup"),
    ],
)
def test_products_that_share_a_name_or_a_sku_stay_apart(load, header, first, second):
    load(f"{header}\n{first},1\n{second},2")
    ids = variants("pk")
    rows = [f"{first},3", f"{second},4"]
    load("\n".join([header, *(rows if first == second else reversed(rows))]))
    assert Product.objects.count() == 2
    assert variants("pk", "price") == list(zip(ids, [300, 400], strict=True))


@pytest.mark.parametrize(
    "template",
    [
        "name,sku,price\n{},A,5",
        "ID,Type,SKU,Name,Regular price\n1,simple,A,{},5",
        "ID,Type,Description,Name,Regular price\n1,simple,Holds tea,{},5",
    ],
)
def test_a_renamed_product_keeps_its_address(load, template):
    load(template.format("Mug"))
    load(template.format("Beaker"))
    assert list(Product.objects.values_list("handle", "name")) == [("mug", "Beaker")]


def test_another_shops_file_with_the_same_ids_overwrites_nothing(load):
    header = "ID,Type,SKU,Name,Regular price\n"
    ours, theirs = (
        header + "1,simple,A,Mug,5\n2,simple,,Hat,6",
        header + "1,simple,,Pen,7\n3,simple,A,Ink,8",
    )
    for content in (ours, theirs, ours, theirs):
        load(content)
    assert list(shop()) == ["mug", "hat", "pen", "ink"]
    assert variants("price") == [500, 600, 700, 800]


def test_a_made_up_handle_never_takes_one_that_the_file_gives(load):
    load("handle,name,price\n,Mug,1\nmug,Large mug,2")
    assert {handle: each["name"] for handle, each in shop().items()} == {
        "mug-2": "Mug",
        "mug": "Large mug",
    }


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        ("sku,price\nNONE,5", 'Row 2, column "sku": The shop has no such product'),
        ("sku,price\nT-S,5\nT-S,6", 'Rows 2, 3, column "sku": The file has this SKU more than'),
        ("handle,price\ntee,5", 'Row 2, column "sku": The product has several variants'),
        ("handle,size,stock\ntee,XL,5", 'Row 2, column "price": The file has no such column'),
    ],
)
def test_an_update_that_fits_no_one_variant_is_refused(load, refuse, update, expected):
    load(TEE)
    assert expected in refuse(update)


def test_a_stock_list_of_some_variants_leaves_the_others_on_sale(load):
    load(TEE)
    load("name,size,stock\nTee,M,7", update_stock=True)
    assert variants("label", "stock", "is_active") == [("S", 3, True), ("M", 7, True)]


def test_replacing_takes_a_product_that_lost_its_price_off_sale(load):
    load("Type,Name,Regular price\nsimple,Mug,5")
    assert load("Type,Name,Regular price\nsimple,Mug,").products.unchanged == 1
    report = load("Type,Name,Regular price\nsimple,Mug,", replace=True)
    assert "goes off sale" in said(report.notes)
    assert variants("price", "is_active") == [(500, False)]


def test_the_manuals_examples(load):
    manual = (ROOT / "docs/reference/csv.md").read_text(encoding="utf-8")
    for example in re.findall(r"```csv\n(.*?)```", manual, re.DOTALL):
        load(example)
    assert list(shop()) == ["linen-shirt", "mug"]
    assert variants("sku", "regular_price", "stock") == [
        ("LS-S", 5800, 4),
        ("LS-M", 6200, 0),
        ("MUG", 1600, None),
    ]
