from unittest.mock import ANY

import pytest

from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.core.models import Shop
from shop.orders import amendments, deliveries, funds, payment_changes
from shop.orders.amendments import Swap
from shop.orders.models import Order
from shop.payments import charges, sandbox, sources
from shop.pricing.models import ShippingMethod, TaxRate
from shop.refunds import cancellations
from shop.sales.models import Variant
from tests.shop import factories as make
from tests.shop.trade import (
    balance,
    by_customer,
    by_staff,
    in_stock,
    line_ids,
    refunds_of,
    refused,
    text,
)

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def user(db):
    return make.customer()


@pytest.mark.parametrize(("price", "left"), [("65.00", "885.00"), ("40.00", "910.00")])
def test_a_swap_settles_the_difference_and_moves_the_stock(user, price, left):
    old = make.variant("50.00", 10)
    new = make.variant(price, 10, of=old)
    order = make.order(user, {old: 2})
    by_customer(order, amendments.swap, [Swap(line_ids(order)[0], new.pk)])
    assert (balance(user), in_stock(old), in_stock(new), order.due) == (left, 9, 9, 0)
    assert [each.number for each in order.documents.all()] == [
        "INV-000001",
        "CN-000001",
        "INV-000002",
    ]


def test_another_size_costs_the_same_after_the_sale_has_ended(user):
    old = make.variant("50.00", sale_price=3000)
    new = make.variant("50.00", of=old, sale_price=3000)
    order = make.order(user, {old: 1})
    Variant.objects.update(sale_price=None)
    by_customer(order, amendments.swap, [Swap(line_ids(order)[0], new.pk)])
    assert balance(user) == "970.00"


def test_a_swap_cannot_keep_a_discount_that_it_no_longer_earns(user):
    old = make.variant("100.00")
    new = make.variant("30.00", of=old)
    make.coupon("BIG", amount="25.00", minimum_spend="100.00")
    carts.add(Shopper(user), old.pk)
    coupons.apply(Shopper(user), ["BIG"])
    order = make.order(user, {})
    by_customer(order, amendments.swap, [Swap(line_ids(order)[0], new.pk)])
    assert (text(order.total), balance(user)) == ("30.00", "970.00")


def test_a_swap_needs_an_available_variant_of_the_same_product(user):
    old = make.variant()
    order = make.order(user, {old: 1})
    (line,) = line_ids(order)
    for code, wanted in [
        ("other_product", make.variant()),
        ("out_of_stock", make.variant(in_stock=0, of=old)),
        ("same_variant", old),
    ]:
        with refused(code):
            by_customer(order, amendments.swap, [Swap(line, wanted.pk)])


def test_an_order_with_a_difference_still_to_pay_does_not_ship(user, later):
    old = make.variant("50.00")
    order = make.order(user, {old: 1})
    bad = sources.choose(user, "saved", sandbox.save_method(user, declines=True).pk)
    swap = Swap(line_ids(order)[0], make.variant("60.00", of=old).pk)
    by_customer(order, amendments.swap, [swap], bad)
    later()
    with refused("not_paid"):
        by_staff(order, deliveries.ship, deliveries.Tracking())


def test_a_new_address_is_priced_again_only_if_it_is_in_another_region(user):
    make.shipping("5.00")
    order = make.order(user, {make.variant("100.00"): 1})
    make.tax("10")
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"line1": "2 Elm"}))
    assert (order.line1, balance(user)) == ("2 Elm", "895.00")
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"region": "WA"}))
    assert (text(order.tax), balance(user)) == ("10.50", "884.50")


def test_the_payment_method_changed_and_then_cancelled_refunds_only_what_is_held(user, later):
    card = sources.choose(user, "saved", sandbox.save_method(user, "Visa").pk)
    order = make.order(user, {make.variant("50.00"): 1})
    by_customer(order, payment_changes.change_method, card)
    assert balance(user) == "950.00", "Nothing goes back before the new payment has succeeded."
    later()
    by_customer(order, cancellations.cancel)
    assert (balance(user), refunds_of(order)) == (
        "1000.00",
        [("50.00", "Deposit"), ("50.00", "Visa")],
    )


def test_a_new_method_that_is_declined_leaves_the_old_payment(user, later):
    bad = sources.choose(user, "saved", sandbox.save_method(user, declines=True).pk)
    order = make.order(user, {make.variant("50.00"): 1})
    by_customer(order, payment_changes.change_method, bad)
    later()
    order.refresh_from_db()
    assert (order.status, order.due, refunds_of(order)) == ("confirmed", 0, [])


def test_moving_a_split_payment_to_the_deposit_takes_only_the_rest(later):
    user = make.customer("50.00")
    sandbox.save_method(user, "Visa")
    order = make.order(user, {make.variant("50.00"): 1}, "saved", from_deposit=2000)
    later()
    by_customer(order, payment_changes.change_method, sources.choose(user, "deposit"))
    assert (balance(user), refunds_of(order)) == ("0.00", [("30.00", "Visa")])
    with refused("same_method"):
        by_customer(order, payment_changes.change_method, sources.choose(user, "deposit"))


def test_nothing_can_be_changed_once_preparation_has_started(user):
    old = make.variant()
    order = make.order(user, {old: 1})
    by_staff(order, deliveries.prepare)
    for service, *arguments in [
        (cancellations.cancel,),
        (amendments.change_address, Address(**make.ADDRESS)),
        (amendments.swap, [Swap(line_ids(order)[0], make.variant(of=old).pk)]),
        (payment_changes.change_method, sources.choose(user, "card")),
    ]:
        with refused("too_late"):
            by_customer(order, service, *arguments)


def test_late_money_for_a_method_that_was_changed_again_is_what_goes_back(user, later):
    sandbox.save_method(user, "Visa")
    order = make.order(user, {make.variant("50.00"): 1}, "saved")
    later()
    by_customer(order, payment_changes.change_method, sources.choose(user, "card"))
    given_up = funds.payments_of(order).last()
    by_customer(order, payment_changes.change_method, sources.choose(user, "deposit"))
    sandbox.pay(given_up)
    assert (balance(user), given_up.refunds.get().amount) == ("950.00", 5000)


def test_a_transfer_sent_before_a_dearer_swap_leaves_only_the_rest_to_transfer(user):
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")
    old, owner = make.variant("100.00"), make.owner()
    order = make.order(user, {old: 1}, "bank_transfer")
    sent = funds.payments_of(order).get()
    swap = Swap(line_ids(order)[0], make.variant("110.00", of=old).pk)
    by_customer(order, amendments.swap, [swap])
    charges.mark_received(sent, owner)
    awaited = funds.payments_of(order).get(status="pending")
    assert text(awaited.amount) == "10.00"
    charges.mark_received(awaited, owner)
    order.refresh_from_db()
    assert (order.status, refunds_of(order)) == ("confirmed", [])


def test_another_spelling_of_the_region_is_not_a_move(user):
    order = make.order(user, {make.variant("100.00"): 1})
    make.tax("10")
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"region": "Oregon"}))
    assert (order.region, balance(user)) == ("Oregon", "900.00")


def test_a_coupon_that_drops_out_is_named_once(user):
    old = make.variant("100.00")
    make.coupon("BIG", amount="25.00", minimum_spend="100.00")
    carts.add(Shopper(user), old.pk)
    coupons.apply(Shopper(user), ["BIG"])
    order = make.order(user, {})
    for price in ("30.00", "40.00"):
        swap = Swap(line_ids(order)[0], make.variant(price, of=old).pk)
        by_customer(order, amendments.swap, [swap])
    assert [each.text for each in order.history.filter(text__contains="BIG")] == [
        "BIG no longer applies: the order is below its minimum spend."
    ]


@pytest.mark.parametrize("includes_tax", [False, True])
@pytest.mark.parametrize("codes", [[], ["SHIP"]])
def test_an_even_swap_costs_nothing_whatever_became_of_the_rates(user, includes_tax, codes):
    Shop.objects.filter(pk=Shop.current().pk).update(prices_include_tax=includes_tax)
    make.tax("7.25")
    make.coupon("SHIP")
    make.shipping("4.99")
    express, old = make.shipping("15.00", "Express"), make.variant("50.00", grams=200)
    carts.add(Shopper(user), old.pk)
    coupons.apply(Shopper(user), codes)
    order = make.order(user, {}, shipping_method=express.pk)
    sold = Order.objects.values().get()
    express.delete()
    ShippingMethod.objects.update(price=900)
    TaxRate.objects.update(percent=20)
    swap = Swap(line_ids(order)[0], make.variant("50.00", of=old, grams=220).pk)
    by_customer(order, amendments.swap, [swap])
    assert Order.objects.values().get() == sold | {"changed": ANY, "changed_by_customer": ANY}


def test_a_swap_that_loses_free_shipping_pays_for_it(user):
    make.shipping("5.00", free_above="50.00")
    old = make.variant("50.00")
    order = make.order(user, {old: 1})
    by_customer(
        order, amendments.swap, [Swap(line_ids(order)[0], make.variant("40.00", of=old).pk)]
    )
    assert (text(order.shipping), text(order.total)) == ("5.00", "45.00")
