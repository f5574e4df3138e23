"""The checkout asks only what it must, and its sums add up."""

import re

import pytest

from shop.accounts import marketing
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core import money
from tests.shop import factories as make
from tests.shop.giftcards import cards
from tests.shop.storefront.visitor import Visitor

pytestmark = pytest.mark.django_db


def checkout(user, *codes):
    carts.add(Shopper(user), make.variant("50.00").pk, 1)
    for code in codes:
        coupons.apply(Shopper(user), [code])
    return Visitor(user).open("/checkout/")


@pytest.fixture(autouse=True)
def _shipping():
    make.shipping("5.00")


def test_the_bar_shows_what_the_button_will_take():
    page = checkout(make.customer(), cards.issued("25.00").code)

    bar = page.html.partition('class="running-total"')[2].partition("</div>")[0]
    assert re.findall(r"\$[\d.]+", bar) == ["$30.00"] and "pay $30.00" in page.text


@pytest.mark.parametrize(("balance", "left"), [("30.00", "$20.00"), ("80.00", "$0.00")])
def test_the_cart_says_what_a_gift_card_leaves_to_pay(balance, left):
    user = make.customer()
    carts.add(Shopper(user), make.variant("50.00").pk, 1)
    assert "amount to pay" not in Visitor(user).open("/cart/").text

    coupons.apply(Shopper(user), [cards.issued(balance).code])
    text = " ".join(Visitor(user).open("/cart/").text.split())
    assert f"Estimated amount to pay {left}" in text


def test_an_orders_sums_name_the_gift_card_before_what_is_still_to_pay():
    user, card = make.customer(), cards.issued("15.00")
    order = cards.spend(card.code, payment="card", user=user)

    text = " ".join(Visitor(user).open(order.get_absolute_url()).text.split())
    paid = f"Paid (Gift card ending {card.code[-4:]}) -$15.00"
    assert f"{paid} Still to pay {money.display(order.total - 1500)}" in text


def test_a_subscriber_is_not_asked_again():
    user = make.customer()
    assert 'name="marketing"' in checkout(user).html
    marketing.record(user.email, True, marketing.Source.ACCOUNT)
    assert 'name="marketing"' not in checkout(user).html


def test_an_empty_deposit_is_not_offered():
    assert "Deposit ($1.00)" in checkout(make.customer(deposit="1.00")).text
    assert "Deposit (" not in checkout(make.customer(deposit="0")).text
