"""The variant that a shopper asked for, and its picture, from the list to the order."""

import pytest

from tests.shop import factories
from tests.shop.sales.shelf import page, product
from tests.shop.storefront.test_cards import widget  # noqa: F401
from tests.shop.storefront.visitor import Visitor

RUST, BLACK = "https://p.example/rust.png", "https://p.example/black.png"
BLACK_M = {"option.Colour": "Black", "option.Size": "M"}


def tee(name="Tee"):
    """Its variant in Black and M."""
    variants = [
        {"options": f"Colour: {colour}; Size: {size}", "image": image}
        for colour, image in [("Rust", RUST), ("Black", BLACK)]
        for size in "SM"
    ]
    return product(name, *variants).variants.last()


def pictures(shown):
    sources = (given["src"] for tag, given in shown.elements if tag == "img")
    return [source for source in sources if source in (RUST, BLACK)]


@pytest.mark.parametrize("query", [BLACK_M, {"q": "black tee in size M"}])
def test_a_filter_by_black_and_m_shows_that_variant_from_the_list_to_the_cart(buyer, query):
    wanted = tee()

    listed = buyer.open("/products/", **query)
    assert pictures(listed) == [BLACK]
    opened = buyer.open(next(link for link in listed.links if "/products/tee/" in link))
    assert pictures(opened)[:2] == [BLACK, RUST]
    cart = buyer.press(opened, "Add to cart")

    assert "Black / M" in cart.text
    assert f"/products/tee/?variant={wanted.pk}" in cart.links
    assert pictures(cart) == pictures(buyer.open("/checkout/")) == [BLACK]


def test_an_order_shows_its_variants_picture_to_the_buyer_and_to_staff(buyer):
    order = factories.order(buyer.user, {tee(): 1})

    assert pictures(buyer.open(order.get_absolute_url())) == [BLACK]
    assert (
        BLACK
        in Visitor(factories.owner()).client.get(f"/admin/orders/order/{order.pk}/change/").text
    )


def test_a_product_opens_on_the_variant_that_its_tile_shows(guest):
    wanted = tee()
    wanted.product.pictures.filter(link=RUST).update(position=9)

    opened = guest.open("/products/tee/")

    assert pictures(opened)[0] == BLACK
    assert opened.button("Add to cart")[0].values["option0"] == "Black"


@pytest.mark.django_db(transaction=True)
def test_the_cards_buttons_lead_to_the_variant_that_matched(widget):  # noqa: F811
    wanted = tee()

    found = widget.call("products_list", options="Colour: Black; Size: M")
    shown = widget.press(found, "Choose")
    cart = widget.press(shown, "Add to cart")

    assert f"/products/tee/?variant={wanted.pk}" in found.links
    assert pictures(found) == pictures(shown)[:1] == pictures(cart) == [BLACK]
    assert "Black / M" in cart.text


def test_a_row_names_the_variant_that_matched_but_does_not_choose_for_the_buyer(guest):
    wanted = tee()

    (row,) = guest.client.get("/api/v1/products/?q=black+tee+size+M").json()["results"]

    assert (row["matched"], row["image"], row["url"]) == (
        wanted.pk,
        BLACK,
        f"/products/tee/?variant={wanted.pk}",
    )
    assert "variant" not in row


def test_more_matches_cost_no_more_queries(db, django_assert_max_num_queries):
    tee()
    with django_assert_max_num_queries(10) as one:
        page(options={"Colour": ["Black"]})
    for number in range(3):
        tee(f"Tee {number}")

    with django_assert_max_num_queries(len(one)):
        assert [row.picture for row in page(options={"Colour": ["Black"]}).rows] == [BLACK] * 4
