"""A change that costs more: too little to charge, or not paid in time."""

import random

import pytest

from shop.accounts.models import Address
from shop.orders import amendments, deliveries, funds
from shop.orders.amendments import Swap
from shop.payments import sources
from shop.refunds import cancellations, decisions, requests
from shop.sales import stock
from tests.shop import factories as make
from tests.shop.giftcards.cards import issued, left_on, spend
from tests.shop.payments.trade import cancel, fresh
from tests.shop.trade import by_customer, by_staff, in_stock, line_ids

TEXAS = Address(**make.ADDRESS | {"line1": "2 Alamo Plaza", "region": "TX"})


@pytest.fixture
def shirt():
    return make.variant("29.00", 10, name="Shirt")


@pytest.fixture
def order(shirt, account, wait):
    placed = make.order(make.customer("0"), {shirt: 1, make.variant("5.00"): 1}, "card")
    account.pay(funds.payments_of(placed).get().action_url)
    wait(minutes=2)
    return fresh(placed)


def swap(order, shirt, price):
    variant = make.variant(price, 10, of=shirt)
    line = order.lines.get(product=shirt.product)
    by_customer(order, amendments.swap, [Swap(line.pk, variant.pk)])
    return variant


def exchange(order, shirt, price):
    variant, line = make.variant(price, 10, of=shirt), line_ids(order)[0]
    request = by_customer(make.deliver(order), requests.request_exchange, [Swap(line, variant.pk)])
    by_staff(order, decisions.receive, request.pk, restock=True)
    return variant


def move(order, percent):
    make.tax(percent, region="TX")
    by_customer(order, amendments.change_address, TEXAS)


def ship(order):
    parcel = by_staff(order, deliveries.ship, deliveries.Tracking())
    return {row.line.variant for row in parcel.lines.all()}


@pytest.mark.parametrize(
    "change",
    [
        lambda order, shirt: swap(order, shirt, "29.29"),
        lambda order, shirt: exchange(order, shirt, "29.29"),
        lambda order, _shirt: move(order, "0.85"),
    ],
    ids=["swap", "exchange", "address"],
)
def test_the_shop_absorbs_what_cannot_be_charged(order, shirt, server, change):
    server.requests.clear()
    change(order, shirt)
    assert (order.due, order.held, order.waived, order.expires) == (0, 3400, 29, None)
    assert sum(each.total for each in order.documents.filter(reason__contains="little")) == -29
    assert order.history.filter(text__contains="$0.29 is too little to charge").exists()
    assert server.requests == []
    assert ship(order)


def test_a_gift_card_leaves_enough_for_stripe_to_charge():
    order = spend((card := issued("30.00")).code, "30.20", "card")
    assert (order.due, left_on(card)) == (50, "0.30")


def test_it_absorbs_what_is_under_the_accounts_own_minimum(order, shirt, account):
    account.minimum = 60
    swap(order, shirt, "29.55")
    assert (order.due, order.waived) == (0, 55)


def test_what_was_absorbed_is_never_refunded(order, shirt, account):
    swap(order, shirt, "29.29")
    cancel(order)
    assert account.refunded == [3400]


def test_any_run_of_swaps_costs_the_shop_less_than_one_minimum(order, shirt, account, wait):
    chance = random.Random(7)
    for _each in range(8):
        cents = 2900 + chance.randint(-40, 120)
        swap(order, shirt, f"{cents / 100:.2f}")
        if order.due:
            account.pay(funds.payments_of(order).last().action_url)
            wait(minutes=2)
        kept = sum(account.charged) - sum(account.refunded)
        assert 0 <= cents + 500 - kept == fresh(order).waived < 50


def test_an_unpaid_swap_is_undone_and_the_order_ships(order, shirt, account, wait, mailoutbox):
    first, second = swap(order, shirt, "35.00"), swap(order, shirt, "39.00")
    assert order.history.filter(text__contains="or the change is undone").count() == 1
    wait(hours=2)
    assert (fresh(order).status, order.total, order.due, order.expires) == (
        "confirmed",
        3400,
        0,
        None,
    )
    assert [in_stock(each) for each in (shirt, first, second)] == [9, 10, 10]
    assert not [each for each in account.all("checkout.session") if each["status"] == "open"]
    assert "Change undone" in mailoutbox[-1].subject
    assert shirt in ship(order)


def test_a_difference_that_is_paid_stands(order, shirt, account, wait, settled):
    large = swap(order, shirt, "35.00")
    wait(minutes=59)
    account.pay(funds.payments_of(order).last().action_url)
    wait(days=1)
    assert (fresh(order).held, order.as_paid) == (4000, None)
    assert large in ship(order)
    wait()
    assert settled()


def test_a_change_stands_while_its_payment_cannot_be_read(order, shirt, server, wait):
    swap(order, shirt, "35.00")
    server.forbidden.add("checkout")
    wait(hours=2)
    assert fresh(order).due == 600


def test_an_unpaid_move_goes_back_to_the_first_address(order, wait):
    move(order, "10")
    wait(hours=2)
    assert (fresh(order).region, order.line1, order.total) == ("OR", "1 Main Street", 3400)
    assert "1 Main Street" in order.documents.last().buyer


def test_a_street_that_was_corrected_meanwhile_stays(order, shirt, wait):
    swap(order, shirt, "35.00")
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"line1": "9 Elm Row"}))
    wait(hours=2)
    assert (fresh(order).line1, order.total) == ("9 Elm Row", 3400)


def test_a_first_choice_that_has_sold_out_is_refunded(order, shirt, account, wait):
    large = swap(order, shirt, "35.00")
    stock.count({shirt.pk: 0})
    wait(hours=2)
    assert (account.refunded, in_stock(large), len(ship(order))) == ([2900], 10, 1)


def test_a_lapse_does_not_undo_a_refund_by_staff(order, shirt, account, wait):
    swap(order, shirt, "39.00")
    mug = order.lines.exclude(product=shirt.product).get()
    by_staff(order, cancellations.refund, cancellations.Credit({mug.pk: 1}))
    wait(hours=2)
    assert (fresh(order).status, sum(account.refunded)) == ("cancelled", 3400)


def test_an_unpaid_exchange_becomes_a_return_after_a_week(order, shirt, account, wait):
    large = exchange(order, shirt, "35.00")
    wait(days=6)
    by_customer(order, funds.pay, sources.choose(order.customer, "card"))
    assert order.due == 600
    wait(days=1, hours=1)
    assert (fresh(order).status, order.due, in_stock(large)) == ("delivered", 0, 10)
    assert account.refunded == [2900]


def test_of_two_replacements_the_one_that_was_not_paid_for_is_cancelled(
    order, account, wait, mailoutbox
):
    lines = list(make.deliver(order).lines.all())
    dearer, even = (
        make.variant(price, 10, of=line.variant)
        for line, price in zip(lines, ("31.00", "5.00"), strict=True)
    )
    wanted = [Swap(lines[0].pk, dearer.pk), Swap(lines[1].pk, even.pk)]
    request = by_customer(order, requests.request_exchange, wanted)
    by_staff(order, decisions.receive, request.pk, restock=True)
    wait(days=8)
    assert not [each for each in mailoutbox if "undone" in each.subject + each.body]
    assert (account.refunded, ship(order)) == ([2900], {even})


def test_each_part_of_an_exchange_leaves_the_full_time_to_pay(shirt, account, wait):
    order = make.order(make.customer("0"), {shirt: 2}, "card")
    account.pay(funds.payments_of(order).get().action_url)
    wait(minutes=2)
    (line,), large = line_ids(make.deliver(order)), make.variant("35.00", 10, of=shirt)
    request = by_customer(order, requests.request_exchange, [Swap(line, large.pk, 2)])
    for _each in range(2):
        came = [decisions.Arrival(line, 1)]
        by_staff(order, decisions.receive, request.pk, restock=True, arrivals=came)
        wait(days=6)
    assert (fresh(order).due, account.refunded) == (1200, [])


def test_a_refund_at_stripe_of_all_that_was_paid_ends_an_unpaid_swap(
    order, shirt, account, deliver
):
    payment = funds.payments_of(order).get()
    large = swap(order, shirt, "35.00")
    account.create_refund({"payment_intent": payment.reference, "amount": 3400})
    deliver()
    assert (fresh(order).status, order.due, in_stock(large)) == ("cancelled", 0, 10)
