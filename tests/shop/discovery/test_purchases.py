"""Best sellers, and what is bought together."""

import random

import pytest

from shop.discovery import purchases, related
from shop.discovery.models import Tally
from shop.operations import sweeper
from shop.orders import closing
from shop.orders.models import Order
from shop.refunds import cancellations, decisions, requests
from shop.sales import index, stock
from shop.sales.models import Product, Summary
from tests.shop import factories as make
from tests.shop.sales.shelf import names, page
from tests.shop.trade import by_customer, by_staff

pytestmark = [pytest.mark.django_db, pytest.mark.postgres]


@pytest.fixture
def goods():
    return [make.variant("1.00", name=name) for name in ("Tea mug", "Teapot", "Camp mug")]


def buy(*variants, by=None, units=1, **choices):
    return make.order(by or make.customer(), dict.fromkeys(variants, units), **choices)


def best(q=""):
    purchases.catch_up()
    return names(q, sort="best_selling")


def together(variant):
    purchases.catch_up()
    return [row.name for row in related.bought_together(variant.product_id, 5)]


def test_most_units_come_first_and_the_unsold_last(goods):
    mug, pot, _camp = goods
    buy(mug, pot)
    buy(mug, units=2)
    assert best() == ["Tea mug", "Teapot", "Camp mug"]
    buy(pot, units=5)
    assert best() == ["Teapot", "Tea mug", "Camp mug"]


@pytest.mark.parametrize("q", ["best selling mugs", "what is your most popular mug?"])
def test_the_words_can_ask_for_best_sellers(goods, q):
    buy(goods[0])
    buy(goods[1], units=3)
    purchases.catch_up()
    assert names(q) == ["Tea mug", "Camp mug"]
    assert names("your bestsellers") == ["Teapot", "Tea mug", "Camp mug"]


def test_a_note_says_when_there_is_nothing_to_go_by(goods):
    buy(goods[1])
    purchases.catch_up()
    assert page("best sellers").note == ""
    assert page("best selling mugs").note == "It is too early to say which of these sell best."
    assert page(sort="rating").note == "None of these has a review yet."


def test_an_edit_of_the_product_keeps_its_count(goods):
    buy(goods[0])
    purchases.catch_up()
    Product.objects.filter(pk=goods[0].product_id).update(name="A mug")
    index.refresh([goods[0].product_id])
    assert best()[0] == names(sort="name")[0] == "A mug"


def test_the_sweep_counts(goods):
    buy(goods[0])
    sweeper.sweep()
    assert names(sort="best_selling")[0] == "Tea mug"


def test_whatever_happens_to_orders_only_units_that_are_paid_for_and_kept_count(goods):
    chance, expected = random.Random(3), {each.product_id: 0 for each in goods}
    for fate in ["kept", "cancelled", "returned", "unpaid", "expired"] * 3:
        bought = chance.sample(goods, chance.randint(1, 3))
        is_paid = fate not in ("unpaid", "expired")
        order = buy(*bought, units=2, payment="deposit" if is_paid else "card")
        if chance.random() < 0.5:
            purchases.catch_up()
        if fate == "cancelled":
            by_customer(order, cancellations.cancel, "No longer needed")
        elif fate == "expired":
            Order.objects.filter(pk=order.pk).update(expires=order.created)
            closing.expire(order.pk)
        elif fate == "returned":
            line = make.deliver(order).lines.first()
            by_customer(order, requests.request_return, {line.pk: 1}, "Chipped")
            by_staff(order, decisions.receive, order.returns.get().pk, restock=True)
            expected[line.product_id] -= 1
        for each in bought:
            expected[each.product_id] += 2 * (fate in ("kept", "returned"))
    purchases.catch_up()
    assert dict(Summary.objects.values_list("pk", "sold")) == expected
    Tally.objects.all().delete()
    purchases.catch_up()
    assert dict(Summary.objects.values_list("pk", "sold")) == expected


def test_a_pair_shows_only_while_three_people_have_bought_it(goods):
    mug, pot, _camp = goods
    buy(mug, pot)
    buy(mug, pot)
    buy(mug, pot, payment="card")
    assert together(mug) == []
    third = buy(mug, pot)
    assert (together(mug), together(pot)) == (["Teapot"], ["Tea mug"])
    by_customer(third, cancellations.cancel, "No longer needed")
    assert together(mug) == together(pot) == []


def test_only_a_products_latest_orders_count(goods, monkeypatch):
    monkeypatch.setattr(purchases, "RECENT_ORDERS", 3)
    monkeypatch.setattr(purchases, "BATCH", 2)
    mug, pot, camp = goods
    for other in [pot] * 3 + [camp] * 3:
        buy(mug, other)
    assert together(mug) == ["Camp mug"]
    assert together(pot) == together(camp) == ["Tea mug"]


def test_one_person_is_one_buyer_however_they_spell_their_address(goods):
    for email in ("pat@example.com", "pat+1@example.com", "pat+2@example.com"):
        user = make.customer(email=email)
        buy(*goods, by=user)
        buy(*goods, by=user)
    assert together(goods[0]) == []


def test_most_buyers_come_first_and_only_what_can_be_bought(goods):
    mug, pot, camp = goods
    for _ in range(3):
        buy(*goods)
    buy(mug, pot)
    assert together(mug) == ["Teapot", "Camp mug"]
    stock.count({pot.pk: 0})
    assert together(mug) == ["Camp mug"]
    Product.objects.filter(pk=camp.product_id).update(status="draft")
    assert together(mug) == []


def test_the_page_and_the_api_show_a_companion_and_the_page_only_once(goods, api, client):
    mug, _pot, camp = goods
    for _ in range(3):
        buy(mug, camp)
    purchases.catch_up()
    reply = api().get(f"/api/v1/products/{mug.product_id}/bought-together/").json()
    assert [row["variant"] for row in reply["results"]] == [camp.pk]
    page = client.get(f"{mug.product.get_absolute_url()}related/").text
    assert "Often bought together" in page and page.count("Camp mug") == 1
