import pytest

from shop.core.errors import Invalid
from shop.sales import combinations, duplicating, services
from shop.sales.models import Picture, Product, Variant
from tests.shop import factories as make
from tests.shop.sales.test_admin import open_form

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


def add(product, text, *figures):
    return combinations.add_missing(product.pk, combinations.parse(text), *figures)


@pytest.fixture
def shirt():
    product = make.variant("20.00", 4, sku="A", barcode="123").product
    add(product, "Size: S, M; Colour: Red, Blue", None, 7)
    return product


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("Size: S, M,L,", ["S", "M", "L"]),
        ("Size: S, s\r\n\r\nsize: M", ["S", "M"]),
        ("Size: 38,39,40", ["38", "39", "40"]),
        ("Size: 10,5, 11", ["10,5", "11"]),
        ('Size: 12", 14"', ['12"', '14"']),
        ('Size: "big, tall; wide" | small', ["big, tall; wide", "small"]),
    ],
)
def test_values_are_read_as_people_type_them(typed, values):
    assert combinations.parse(typed) == {"Size": values}


@pytest.mark.parametrize("typed", ["S, M, L", ";".join(f"{x}: 1, 2, 3" for x in "abcdefg")])
def test_options_with_no_name_or_too_many_variants_are_refused(typed):
    with pytest.raises(Invalid):
        combinations.parse(typed)


def test_the_variant_that_there_was_takes_the_first_values(shirt):
    assert [(x.label, x.price, x.stock) for x in shirt.variants.all()] == [
        ("S / Red", 2000, 4),
        ("S / Blue", 2000, 7),
        ("M / Red", 2000, 7),
        ("M / Blue", 2000, 7),
    ]


def test_a_value_added_later_makes_only_what_is_missing(shirt):
    services.arrange_picture(shirt.pk, "https://example.com/blue.png", shows="blue")
    add(shirt, "size: m, XL")
    made = [(x.label, x.stock, bool(x.picture)) for x in shirt.variants.all()[4:]]
    assert made == [("XL / Red", 0, False), ("XL / Blue", 0, True)]
    assert add(shirt, "Size: XL") == []


def test_a_new_product_with_options_needs_a_price(client):
    client.force_login(make.owner())
    page = open_form(client)({"name": "Cap", "combine": "Size: S, M"})
    assert "Give the new variants a price" in page.text
    assert not Product.objects.exists()


def test_a_duplicate_is_a_draft_with_its_own_pictures_and_no_stock_or_codes(shirt):
    services.arrange_picture(shirt.pk, "https://example.com/blue.png", shows="Colour: Blue")
    copy = duplicating.duplicate(shirt.pk)
    assert (copy.status, copy.handle != shirt.handle) == ("draft", True)
    assert set(copy.variants.values_list("stock", "sku", "barcode")) == {(0, "", "")}
    Picture.objects.filter(product=shirt).delete()
    assert Variant.objects.filter(product=copy, picture__product=copy).count() == 2


def test_a_description_that_nobody_touched_is_saved_as_it_was(client, shirt):
    html = "<b>Soft</b>\n\n<table><tbody><tr><td>A&nbsp;B</td></tr></tbody></table>"
    Product.objects.update(description=html)
    client.force_login(make.owner())
    saved = open_form(client, shirt)({"brand": "Flax", "description": html.replace("\n", "\r\n")})
    assert saved.status_code == 302
    assert services.change_product(shirt.pk, {"name": "New"}).description == html
