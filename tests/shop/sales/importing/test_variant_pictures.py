import csv

import pytest

from shop.sales.models import Picture, Variant
from tests.shop.sales.importing.conftest import said

AT = "https://p.example/"
TEE = f"""
    handle,name,colour,sku,price,pictures,variant_picture
    tee,Tee,Rust,R,10,"{AT}all, {AT}rust",{AT}rust
    tee,,Black,B,10,,{AT}black
    tee,,White,W,10,,
"""


def own():
    links = Variant.objects.order_by("pk").values_list("picture__link", flat=True)
    return [link and link.removeprefix(AT) for link in links]


def gallery():
    return [each.link.removeprefix(AT) for each in Picture.objects.all()]


def test_a_variants_picture_is_one_of_the_products(load):
    load(TEE)

    assert (own(), gallery()) == (["rust", "black", None], ["all", "rust", "black"])
    assert load(TEE).products.unchanged == 1


def test_a_list_of_skus_changes_only_the_pictures_that_it_gives(load):
    load(TEE)

    report = load(f"sku,variant_picture\nR,\nB,{AT}new\nW,{AT}new")

    assert (own(), gallery()) == (["rust", "new", "new"], ["all", "rust", "black", "new"])
    assert report.changed[0].details == ["Colour: Black · Picture", "Pictures"]


def test_only_replacing_clears_a_variants_picture(load):
    load(TEE)
    bare = TEE.replace(f",{AT}rust\n", ",\n")

    load(bare)
    assert own() == ["rust", "black", None]
    load(bare, replace=True)
    assert own() == [None, "black", None]


def test_a_variant_whose_picture_is_dropped_stays(load):
    load(TEE)

    load(f"handle,name,pictures\ntee,Tee,{AT}rust", replace=True)

    assert (own(), gallery()) == (["rust", None, None], ["rust"])


def test_what_is_no_link_is_noted_and_clears_nothing(load):
    load(TEE)

    report = load("sku,variant_picture\nB,black.jpg", replace=True)

    assert own() == ["rust", "black", None]
    assert "A picture is left out" in said(report.notes)
    assert report.notes.count == 1


@pytest.mark.parametrize(
    ("second", "expected"), [(f"{AT}b", ["a", "b"]), (f"{AT}a", [None] * 2), ("", [None] * 2)]
)
def test_rows_that_differ_in_their_one_picture_column_each_name_their_own(load, second, expected):
    load(f"name,colour,price,image\nTee,Rust,10,{AT}a\nTee,Black,10,{second}")

    assert own() == expected


def test_a_variation_without_its_parent_brings_its_picture(load):
    header = "Type,SKU,Name,Regular price,Images,Parent,Attribute 1 name,Attribute 1 value(s)"
    load(f"{header}\nvariable,T,Tee,,{AT}all,,Colour,Red\nvariation,R,,10,,T,Colour,Red")

    load(f"{header}\nvariation,B,,10,{AT}blue,T,Colour,Blue")

    assert (own(), gallery()) == ([None, "blue"], ["all", "blue"])


@pytest.mark.parametrize(
    ("name", "sku", "price", "column"),
    [
        ("stores/shopify-snowdevil.csv", "Variant SKU", "Variant Price", "Variant Image"),
        ("catalogues/woocommerce.csv", "SKU", "Parent", "Images"),
    ],
)
def test_real_files_give_each_variant_the_picture_in_its_row(
    load, shared, name, sku, price, column
):
    path = shared / "data" / name
    with path.open(encoding="utf-8-sig", newline="") as file:
        stated = {
            (row[sku], row[column]) for row in csv.DictReader(file) if row[price] and row[column]
        }

    load(path.read_bytes())

    pictured = Variant.objects.exclude(picture=None)
    assert set(pictured.values_list("sku", "picture__link")) == stated != set()
