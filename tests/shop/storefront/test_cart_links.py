import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from shop.carts import links
from shop.carts.models import Cart, CartLine
from shop.core.rates import RateLimit
from shop.sales import stock
from shop.sales.models import Product
from tests.shop import factories


def held():
    return dict(CartLine.objects.values_list("variant", "quantity"))


def opened(client, address):
    reply = client.get(address, follow=True)
    assert reply.redirect_chain == [("/cart/", 302)]
    return [str(each) for each in reply.context["messages"]]


def test_a_link_opened_twice_fills_the_cart_once(client, shirt):
    factories.coupon("TEN%", percent=10)
    address = links.link({shirt.pk: 2, shirt.large.pk: 1}, ["ten%"])
    assert opened(client, address) == opened(client, address) == []
    assert held() == {shirt.pk: 2, shirt.large.pk: 1}
    assert "144.00" in client.get("/cart/").text


def test_a_link_takes_nothing_from_the_cart(client, shirt):
    factories.coupon("OWN", percent=20), factories.coupon("OTHER", percent=10)
    opened(client, links.link({shirt.pk: 5, shirt.large.pk: 4}))
    Cart.objects.update(coupon_codes=["OWN"])
    stock.count({shirt.large.pk: 2})
    opened(client, links.link({shirt.pk: 1, shirt.large.pk: 6}, ["OTHER"]))
    assert held() == {shirt.pk: 5, shirt.large.pk: 4}
    assert Cart.objects.values_list("coupon_codes", "linked_codes").get() == (["OWN"], ["OTHER"])


def test_a_link_says_what_could_not_be_had_but_names_no_draft(client, shirt):
    gone, draft = factories.variant(in_stock=0, name="Hat"), factories.variant(name="Secret")
    Product.objects.filter(pk=draft.product_id).update(status="draft")
    wanted = {gone.pk: 1, draft.pk: 1, 40123456789012: 1, shirt.pk: 99999}
    assert opened(client, links.link(wanted, ["NOPE"])) == [
        "2 items in that link are no longer sold.",
        "Sorry, Hat is sold out.",
        "We have only 10 of Shirt (M), so your cart has 10.",
        "There is no discount NOPE. Check the code.",
    ]
    assert held() == {shirt.pk: 10}


@pytest.mark.parametrize("items", ["{0}:2/", "{0}%3A2", "{0}:1%2C{0}:1", "{0}:2.", "{0}:2,"])
def test_a_link_survives_being_passed_around(client, shirt, items):
    assert opened(client, f"/cart/{items.format(shirt.pk)}?ref=x&discount=%00") == []
    assert held() == {shirt.pk: 2}


@pytest.mark.parametrize("items", ["1:", "1:-1", "1:1,x", "9" * 30 + ":1", "1:1," * 201])
def test_a_damaged_link_says_so_and_stores_nothing(client, shirt, items):
    (notice,) = opened(client, f"/cart/{items}")
    assert notice.startswith("That link")
    assert not Cart.objects.exists()


def test_only_a_visit_fills_a_cart_and_only_so_often(client, shirt, monkeypatch):
    address = links.link({shirt.pk: 1})
    client.head(address)
    client.get(address, headers={"Sec-Fetch-Dest": "image"})
    assert not Cart.objects.exists()
    monkeypatch.setattr(links, "OPENINGS", RateLimit("few-cart-links", 2))
    said = [opened(Client(), address) for _ in range(3)]
    assert (Cart.objects.count(), "too many" in said[2][0]) == (2, True)


def test_a_long_link_costs_the_queries_of_a_short_one(shop):
    variants, counts = [factories.variant() for _ in range(5)], []
    for some in (variants[:1], variants):
        with CaptureQueriesContext(connection) as queries:
            Client().get(links.link({each.pk: 1 for each in some}))
        counts.append(len(queries))
    assert counts[0] == counts[1]


@settings(derandomize=True, max_examples=30)
@given(st.dictionaries(st.integers(1, 10**15), st.integers(1, 999), min_size=1, max_size=20))
def test_a_link_reads_as_it_was_written(quantities):
    assert links.read(links.link(quantities).partition("/cart/")[2]) == quantities


def test_a_links_code_that_does_not_apply_never_stops_the_checkout(client, shirt):
    factories.coupon("BIG", amount="5.00", minimum_spend="900.00")
    client.force_login(user := factories.customer())
    opened(client, f"/cart/{shirt.pk}:1?discount=BIG,UNKNOWN")
    assert factories.order(user, {}).discount == 0
