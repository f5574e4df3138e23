from datetime import datetime
from decimal import Decimal

import pytest
from django.utils import timezone

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.deposits import services as deposits
from shop.orders import deliveries
from shop.orders.amendments import Swap
from shop.payments import sandbox, sources
from shop.refunds import cancellations, decisions
from shop.refunds.requests import request_exchange, request_return, returnable, withdraw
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


def delivered(user, variant, quantity, **coupon):
    carts.add(Shopper(user), variant.pk, quantity)
    if coupon:
        coupons.apply(Shopper(user), [make.coupon("OFF", **coupon).code])
    order = make.deliver(make.order(user, {}))
    return order, line_ids(order)[0]


@pytest.mark.parametrize(("restock", "left"), [(True, 9), (False, 8)])
def test_a_unit_gives_back_what_was_paid_for_it_once_it_is_received(user, restock, left):
    variant = make.variant("50.00", 10)
    order, line = delivered(user, variant, 2, percent=10)
    request = by_customer(order, request_return, {line: 1})
    by_staff(order, decisions.approve, request.pk)
    assert refunds_of(order) == []
    by_staff(order, decisions.receive, request.pk, restock=restock)
    with refused("return_closed"):
        by_staff(order, decisions.receive, request.pk, restock=restock)
    assert (refunds_of(order), in_stock(variant)) == ([("45.00", "Deposit")], left)


def test_units_returned_one_by_one_add_up_to_the_line_with_its_tax(user):
    make.tax("7.25")
    order, line = delivered(user, make.variant("9.99"), 3, amount="1.00")
    for _ in range(3):
        request = by_customer(order, request_return, {line: 1})
        by_staff(order, decisions.receive, request.pk, restock=True)
    assert balance(user) == "1000.00"
    assert sum(document.tax for document in order.documents.all()) == 0


def test_a_unit_is_in_one_return_at_a_time_and_a_rejection_frees_it(user):
    order, line = delivered(user, make.variant(), 1)
    request = by_customer(order, request_return, {line: 1})
    with refused("not_returnable"):
        by_customer(order, request_return, {line: 1})
    by_staff(order, decisions.reject, request.pk, "It has been worn.")
    assert by_customer(order, request_return, {line: 1}).status == "requested"


def test_each_parcel_has_its_own_window(user, later):
    order = make.order(user, {make.variant(): 2})
    (line,) = line_ids(order)
    for days in (20, 11):
        by_staff(order, deliveries.ship, deliveries.Tracking(), {line: 1})
        by_customer(order, deliveries.confirm_receipt)
        later(days=days)
    with refused("not_returnable"):
        by_customer(order, request_return, {line: 2})
    assert by_customer(order, request_return, {line: 1})


@pytest.mark.parametrize(
    ("price", "refund"), [("50.00", "0.00"), ("60.00", "-11.00"), ("25.00", "24.75")]
)
def test_an_exchange_moves_only_the_difference_and_only_when_received(user, price, refund):
    make.tax("10")
    old = make.variant("50.00", 10)
    new = make.variant(price, 10, of=old)
    order, line = delivered(user, old, 1, percent=10)
    before = deposits.balance(user)
    request = by_customer(order, request_exchange, [Swap(line, new.pk)])
    assert (text(request.refund), deposits.balance(user), in_stock(new)) == (refund, before, 9)
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert text(deposits.balance(user) - before) == refund
    assert (order.status, in_stock(old), in_stock(new)) == ("partly_shipped", 10, 9)
    assert make.deliver(order).status == "delivered"


def test_an_exchange_that_is_called_off_frees_the_replacement(user):
    old = make.variant()
    new = make.variant(in_stock=1, of=old)
    order, line = delivered(user, old, 1)
    request = by_customer(order, request_exchange, [Swap(line, new.pk)])
    by_customer(order, decisions.cancel, request.pk)
    assert in_stock(new) == 1


def test_an_exchange_is_received_even_if_the_deposit_has_since_been_spent(user):
    old = make.variant("50.00")
    order, line = delivered(user, old, 1)
    request = by_customer(order, request_exchange, [Swap(line, make.variant("60.00", of=old).pk)])
    deposits.adjust(user, -95000, "Spent", by=None)
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert text(order.due) == "10.00"


def test_a_withdrawal_is_acknowledged_and_refunds_standard_delivery(user, later, mailoutbox):
    make.shipping("5.00")
    express = make.shipping("15.00", "Express")
    order = make.deliver(make.order(user, {make.variant("50.00"): 1}, shipping_method=express.pk))
    request = by_customer(order, withdraw)
    later()
    assert any("Withdrawal acknowledged" in mail.subject for mail in mailoutbox)
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert refunds_of(order) == [("55.00", "Deposit")]


def test_a_withdrawal_refunds_at_once_what_has_not_shipped(user):
    variant = make.variant("50.00", 10)
    order = make.order(user, {variant: 3})
    by_staff(order, deliveries.ship, deliveries.Tracking(), {line_ids(order)[0]: 1})
    request = by_customer(order, withdraw)
    assert (balance(user), in_stock(variant), text(request.refund)) == ("950.00", 9, "50.00")


def test_a_withdrawal_during_preparation_cancels_the_order(user):
    order = make.order(user, {make.variant(): 1})
    by_staff(order, deliveries.prepare)
    by_customer(order, withdraw)
    assert (order.status, balance(user)) == ("cancelled", "1000.00")


def test_the_withdrawal_period_ends(user, later):
    order, _line = delivered(user, make.variant(), 1)
    later(days=15)
    with refused("window_closed"):
        by_customer(order, withdraw)


def test_a_replacement_does_not_open_the_withdrawal_period_again(user, later):
    variant = make.variant()
    order, line = delivered(user, variant, 3)
    later(days=20)
    request = by_customer(order, request_exchange, [Swap(line, variant.pk)])
    by_staff(order, decisions.receive, request.pk, restock=False)
    with refused("window_closed"):
        by_customer(order, withdraw)
    make.deliver(order)
    with refused("window_closed"):
        by_customer(order, withdraw)


@pytest.mark.parametrize(("days", "code"), [(14, "window_closed"), (30, "not_returnable")])
def test_a_period_ends_at_midnight_in_the_shops_time_zone(user, time_machine, settings, days, code):
    settings.TIME_ZONE = "Asia/Tokyo"

    def at(day, hour, minute):
        time_machine.move_to(datetime(2030, 1, day, hour, minute, tzinfo=zone).timestamp())

    def ask(order, line):
        arguments = (withdraw,) if days == 14 else (request_return, {line: 1})
        return by_customer(order, *arguments)

    zone = timezone.get_default_timezone()
    at(1, 8, 0)
    in_time, late = (delivered(user, make.variant(), 1) for _ in range(2))
    at(1 + days, 23, 59)
    assert ask(*in_time).is_open
    time_machine.shift(120)
    with refused(code):
        ask(*late)


@pytest.mark.parametrize(("days", "left"), [(1, 1), (11, 0)])
def test_a_parcel_in_time_does_not_lend_its_window_to_an_older_one(user, later, days, left):
    order = make.order(user, {make.variant(): 2})
    (line,) = line_ids(order)
    for wait in (20, days):
        by_staff(order, deliveries.ship, deliveries.Tracking(), {line: 1})
        by_customer(order, deliveries.confirm_receipt)
        later(days=wait)
    by_customer(order, request_return, {line: 1})
    later(days=12 - days)
    assert returnable(order, list(order.lines.all())) == {line: left}


def promised_and_refunded(order, requests):
    promised = [text(each.refund) for each in requests]
    known = len(refunds_of(order))
    for each in requests:
        by_staff(order, decisions.receive, each.pk, restock=True)
    return promised, [amount for amount, _to in refunds_of(order)[known:]]


def test_open_requests_together_promise_no_more_than_goodwill_has_left(user):
    order = make.deliver(make.order(user, {make.variant("60.00"): 1, make.variant("40.00"): 1}))
    by_staff(order, cancellations.refund, cancellations.Credit(amount=1000))
    first = by_customer(order, request_return, {line_ids(order)[0]: 1})
    promised, refunded = promised_and_refunded(order, [first, by_customer(order, withdraw)])
    assert promised == refunded == ["60.00", "30.00"]


def test_open_returns_of_one_line_are_promised_their_own_cents(user):
    order, line = delivered(user, make.variant("4.00"), 3, amount="2.00")
    requests = [by_customer(order, request_return, {line: 1}) for _ in range(3)]
    promised, refunded = promised_and_refunded(order, requests)
    assert promised == refunded == ["3.33", "3.33", "3.34"]


@pytest.fixture
def owing(user, later):
    """An order on which the 30.00 that an exchange costs was declined."""
    old, cheap = make.variant("50.00"), make.variant("10.00")
    order = make.deliver(make.order(user, {old: 1, cheap: 1}))
    bad = sources.choose(user, "saved", sandbox.save_method(user, declines=True).pk)
    dearer = Swap(line_ids(order)[0], make.variant("80.00", of=old).pk)
    request = by_customer(order, request_exchange, [dearer], "", bad)
    by_staff(order, decisions.receive, request.pk, restock=True)
    later()
    return order


def test_receiving_a_return_never_charges(user, owing):
    deposit = sources.choose(user, "deposit")
    request = by_customer(owing, request_return, {line_ids(owing)[1]: 1}, "", deposit)
    by_staff(owing, decisions.receive, request.pk, restock=True)
    assert (balance(user), text(owing.due)) == ("940.00", "20.00")
    assert owing.history.filter(text__contains="$10.00 comes off what is still to pay").exists()


def test_an_exchange_names_all_that_its_receipt_will_charge(user, owing):
    line = owing.lines.all()[1]
    dearer = Swap(line.pk, make.variant("15.00", of=line.variant).pk)
    request = by_customer(owing, request_exchange, [dearer])
    assert owing.history.last().text == "Once we have it back, you pay $35.00 (Deposit)."
    by_staff(owing, decisions.receive, request.pk, restock=True)
    assert balance(user) == "905.00"


@pytest.mark.parametrize("coupon", [{}, {"percent": 10}])
def test_the_sums_that_the_customer_sees_add_up_after_an_exchange(api, user, coupon):
    make.tax("7.25")
    old = make.variant("9.99")
    order, line = delivered(user, old, 3, **coupon)
    for price in ("9.99", "3.51", "14.26"):
        swap = Swap(line, make.variant(price, of=old).pk)
        request = by_customer(order, request_exchange, [swap])
        by_staff(order, decisions.receive, request.pk, restock=True)
        shown = api(user).get(f"/api/v1/orders/{order.pk}/").json()
        parts = [shown["subtotal"], shown["tax"], *(f"-{c['saves']}" for c in shown["coupons"])]
        assert sum(map(Decimal, parts)) == Decimal(shown["total"])


def test_a_return_cannot_be_called_off_behind_a_withdrawal(user):
    order, line = delivered(user, make.variant(), 2)
    request = by_customer(order, request_return, {line: 1})
    withdrawal = by_customer(order, withdraw)
    with refused("already_withdrawn"):
        by_customer(order, decisions.cancel, request.pk)
    by_customer(order, decisions.cancel, withdrawal.pk)
    by_customer(order, decisions.cancel, request.pk)
    assert order.lines.get().returning == 0
