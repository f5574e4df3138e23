"""Real threads, each with its own connection, start at the same moment."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import connection

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons.models import Use
from shop.deposits import services as deposits
from shop.orders import amendments, closing, deliveries, funds
from shop.orders.models import Document, Order
from shop.payments import sandbox
from shop.payments.models import Payment
from shop.privacy import erasure
from shop.refunds import cancellations, decisions, requests
from tests.shop import factories as make
from tests.shop.giftcards.cards import emailed_codes, issued, left_on, on_sale
from tests.shop.trade import balance, by_customer, by_staff, in_stock, line_ids

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.usefixtures("books"),
    pytest.mark.postgres,
]


def at_once(*actions):
    """Each action's result, or the code of its refusal."""
    gate = threading.Barrier(len(actions))

    def run(action):
        gate.wait()
        try:
            return action()
        except Exception as error:
            if not hasattr(error, "code"):
                raise
            return error.code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def buying(client, **headers):
    body = {"payment": "deposit"}
    return lambda: client.post("/api/v1/orders/", body, headers=headers)


def with_cart(quantities, code=None):
    user = make.customer()
    for variant, quantity in quantities.items():
        carts.add(Shopper(user), variant.pk, quantity)
    if code:
        coupons.apply(Shopper(user), [code])
    return user


def statuses(responses):
    return sorted(response.status_code for response in responses)


def test_two_orders_cannot_share_the_last_units(api):
    variant = make.variant(in_stock=3)
    responses = at_once(*(buying(api(with_cart({variant: 2}))) for _ in range(4)))
    assert (statuses(responses), in_stock(variant)) == ([201, 409, 409, 409], 1)


def test_guests_on_one_network_cannot_pass_their_allowance_together(api):
    guests = [api() for _ in range(4)]
    for guest in guests:
        guest.post("/api/v1/cart/items/", {"variant": make.variant().pk, "quantity": 100})
    body = {"payment": "card", "email": "guest@example.com", "new_address": make.ADDRESS}
    buy = [lambda guest=guest: guest.post("/api/v1/orders/", body) for guest in guests]
    assert statuses(at_once(*buy)) == [201, 201, 409, 409]


def test_checkouts_and_a_deposit_cannot_share_one_gift_card(api):
    card = issued("50.00")
    buyers = [api(with_cart({make.variant("50.00"): 1}, card.code)) for _ in range(3)]
    keeper = api(make.customer())
    redeem = lambda: keeper.post("/api/v1/gift-cards/redeem/", {"code": card.code})  # noqa: E731
    won, *lost = statuses(at_once(*map(buying, buyers), redeem))
    assert (won in (200, 201), lost, left_on(card)) == (True, [409] * 3, "0.00")


def test_a_gift_card_is_refunded_or_spent_and_never_both():
    order = make.order(make.customer(), {on_sale("50.00"): 1})
    spender = with_cart({make.variant("50.00"): 1}, emailed_codes()[0])
    ends = at_once(
        lambda: by_staff(order, cancellations.cancel), lambda: make.order(spender, {}, "gift_card")
    )
    assert sum(each in ("gift_card_spent", "gift_card_refused") for each in ends) == 1


def test_a_single_use_code_is_used_once(api):
    make.coupon("ONCE", percent=10, total_limit=1)
    buyers = [api(with_cart({make.variant(): 1}, "ONCE")) for _ in range(4)]
    assert statuses(at_once(*map(buying, buyers))) == [201, 409, 409, 409]
    assert Use.objects.count() == 1


@pytest.mark.parametrize(
    ("headers", "expected"), [({}, [201, 409, 409]), ({"Idempotency-Key": "k"}, [201, 201, 201])]
)
def test_one_cart_submitted_twice_makes_one_order_and_one_charge(api, headers, expected):
    user = with_cart({make.variant("50.00"): 1})
    assert statuses(at_once(*(buying(api(user), **headers) for _ in range(3)))) == expected
    assert (Order.objects.count(), Payment.objects.count(), balance(user)) == (1, 1, "950.00")


def test_carts_filled_in_opposite_orders_do_not_deadlock_and_invoices_have_no_gap(api):
    variants = [make.variant("1.00") for _ in range(5)]
    users = [with_cart(dict.fromkeys(variants[::step], 1)) for step in (1, -1) * 3]
    assert statuses(at_once(*(buying(api(user)) for user in users))) == [201] * 6
    assert sorted(Document.objects.values_list("sequence", flat=True)) == [1, 2, 3, 4, 5, 6]


def test_a_deposit_is_not_spent_twice(api):
    user = with_cart({make.variant("600.00"): 1})
    at_once(buying(api(user)), lambda: deposits.adjust(user, -60000, "Paid out", by=None))
    assert balance(user) == "400.00"


def test_adding_at_once_loses_no_unit():
    shopper, variant = Shopper(make.customer()), make.variant()
    at_once(*[lambda: carts.add(shopper, variant.pk)] * 5)
    assert carts.count(shopper) == 5


def test_an_order_is_cancelled_or_shipped_and_never_both():
    user, variant = make.customer(), make.variant("50.00", 10)
    order = make.order(user, {variant: 1})
    cancel = lambda: by_customer(Order.objects.get(), cancellations.cancel)  # noqa: E731
    ship = lambda: by_staff(Order.objects.get(), deliveries.ship, deliveries.Tracking())  # noqa: E731
    at_once(cancel, ship, cancel)
    order.refresh_from_db()
    outcome = (order.status, balance(user), in_stock(variant))
    assert outcome in [("cancelled", "1000.00", 10), ("shipped", "950.00", 9)]


def test_a_return_received_by_two_at_once_is_refunded_once():
    user = make.customer()
    order = make.deliver(make.order(user, {make.variant("50.00"): 2}))
    request = by_customer(order, requests.request_return, {line_ids(order)[0]: 1})
    at_once(*[lambda: by_staff(order, decisions.receive, request.pk, restock=True)] * 3)
    assert balance(user) == "950.00"


def test_a_payment_that_meets_the_expiry_is_kept_or_given_back():
    order = make.order(make.customer(), {make.variant("50.00"): 1}, "card")
    Order.objects.update(expires=order.created)
    payment = funds.payments_of(order).get()
    at_once(lambda: sandbox.pay(payment), lambda: closing.expire(order.pk))
    order.refresh_from_db()
    outcome = (order.status, order.held, payment.refunds.count())
    assert outcome in [("confirmed", 5000, 0), ("expired", 0, 1)]


def test_swaps_cancellations_and_checkouts_do_not_deadlock(api):
    small = make.variant("10.00")
    large = make.variant("12.00", of=small)
    user = make.customer()
    first, second, third = (make.order(user, {each: 1}) for each in (small, large, small))
    carts.add(Shopper(user), large.pk)

    def swapping(order, variant):
        swaps = [amendments.Swap(line_ids(order)[0], variant.pk)]
        return lambda: by_customer(order, amendments.swap, swaps)

    at_once(
        swapping(first, large),
        swapping(second, small),
        lambda: by_customer(third, cancellations.cancel),
        buying(api(user)),
        buying(api(with_cart({large: 1, small: 1}))),
    )
    assert balance(user) == "966.00"


@contextmanager
def pausing_after(words, reached):
    """Holds this thread's locks for a moment after its first statement with those words."""

    def run(execute, sql, *rest):
        result = execute(sql, *rest)
        if words in sql and not reached.is_set():
            reached.set()
            time.sleep(0.3)
        return result

    with connection.execute_wrapper(run):
        yield


def overlapping(first, words, second):
    """Starts `second` while `first` is in the middle of its transaction."""
    reached = threading.Event()

    def lead():
        with pausing_after(words, reached):
            return first()

    def follow():
        assert reached.wait(10)
        return second()

    return at_once(lead, follow)


def test_a_refund_that_closes_an_order_does_not_deadlock_with_a_checkout():
    variant = make.variant("50.00", 10)
    order, buyer = make.order(make.customer(), {variant: 1}), with_cart({variant: 1})
    credit = cancellations.Credit({line_ids(order)[0]: 1})
    overlapping(
        lambda: by_staff(order, cancellations.refund, credit),
        'UPDATE "orders_numbering"',
        lambda: make.order(buyer, {}),
    )
    assert (order.status, balance(buyer)) == ("cancelled", "950.00")


@pytest.mark.parametrize("rival", ["refund", "checkout"])
def test_erasing_an_account_does_not_deadlock_with_its_trade(rival):
    user, variant = make.customer("50.00"), make.variant("50.00")
    order = make.deliver(make.order(user, {variant: 1}))
    carts.add(Shopper(user), variant.pk)
    rivals = {
        "refund": lambda: by_staff(order, cancellations.refund, cancellations.Credit(amount=100)),
        "checkout": lambda: make.order(user, {}),
    }
    overlapping(lambda: erasure.erase(user), 'FROM "deposits_deposit"', rivals[rival])
    user.refresh_from_db()
    assert not user.is_active
