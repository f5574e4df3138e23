"""What an order reads as once it is undone, and which of its units a refund takes."""

import pytest

from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.orders import deliveries
from shop.orders.amendments import Swap
from shop.orders.deliveries import Tracking
from shop.payments import charges, refunds
from shop.payments.models import Payment, Refund
from shop.privacy import erasure
from shop.refunds import decisions
from shop.refunds.cancellations import Credit, refund
from shop.refunds.requests import request_exchange, request_return, withdraw
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, in_stock, line_ids

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def mug(db):
    return make.variant("10.00", 10, name="Mug")


@pytest.fixture
def order(mug):
    return make.order(make.customer(), {mug: 3})


@pytest.fixture
def line(order):
    return line_ids(order)[0]


@pytest.fixture
def reads(api):
    def read(order):
        shown = api(order.customer).get(f"/api/v1/orders/{order.pk}/").json()
        return shown["status"], shown["outcome"], shown["can"]

    return read


@pytest.fixture
def refund_by_api(api):
    staff = api(make.owner())
    return lambda order, **body: staff.post(f"/api/v1/staff/orders/{order.pk}/refund/", body)


def test_a_withdrawn_order_offers_nothing_and_reads_as_returned(order, reads):
    by_staff(order, deliveries.ship, Tracking())
    request = by_customer(order, withdraw)
    assert reads(order) == ("shipped", "returning", [])
    by_customer(order, decisions.cancel, request.pk)
    assert reads(order) == ("shipped", "", ["confirm_receipt", "withdraw"])
    by_staff(order, decisions.receive, by_customer(order, withdraw).pk, restock=True)
    assert reads(order) == ("shipped", "returned", [])


def test_an_order_reads_as_returned_only_with_its_last_unit(api, client, order, line, reads):
    make.deliver(order)
    for quantity, outcome in ((2, ""), (1, "returned")):
        request = by_customer(order, request_return, {line: quantity})
        by_staff(order, decisions.receive, request.pk, restock=True)
        assert reads(order)[:2] == ("delivered", outcome)

    owner = make.owner()
    (row,) = api(owner).get("/api/v1/staff/orders/?outcome=returned").json()["results"]
    assert row["outcome"] == "returned"
    client.force_login(owner)
    for word, found in (("returned", [order]), ("delivered", [])):
        listed = client.get(f"/admin/orders/order/?status__exact={word}").context["cl"]
        assert list(listed.result_list) == found


def test_exchanging_everything_does_not_undo_the_order(order, line, mug):
    request = by_customer(make.deliver(order), request_exchange, [Swap(line, mug.pk, 3)])
    assert order.outcome == ""
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert make.deliver(order).outcome == ""


@pytest.mark.parametrize("by_units", [True, False])
def test_a_lost_parcel_that_was_refunded_reads_as_refunded(order, line, reads, by_units):
    by_staff(order, deliveries.ship, Tracking())
    by_staff(order, refund, Credit({line: 3}) if by_units else Credit(amount=3000))
    assert reads(order) == ("shipped", "refunded", [])
    deposits.adjust(order.customer, -deposits.balance(order.customer), "Paid out", by=None)
    assert erasure.obstacle(order.customer) is None


def test_an_order_is_not_called_refunded_until_the_money_has_gone(mug):
    owner = make.owner()
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank 1")
    order = make.order(make.customer(), {mug: 1}, "bank_transfer")
    charges.mark_received(Payment.objects.get(), owner)
    by_staff(make.deliver(order), refund, Credit(amount=1000))
    assert order.outcome == "refunding"
    refunds.mark_sent(Refund.objects.get(), owner)
    order.refresh_from_db()
    assert order.outcome == "refunded"


def test_nobody_waits_for_a_lost_parcel_once_it_is_refunded(mug, reads, later):
    order = make.order(make.customer(), {mug: 1, make.variant(): 1})
    lost, _came = line_ids(order)
    by_staff(order, deliveries.ship, Tracking(), {lost: 1})
    make.deliver(order)
    by_staff(order, refund, Credit({lost: 1}))
    assert reads(order) == ("delivered", "", ["return", "exchange", "withdraw"])
    later(days=15)
    assert reads(order)[2] == ["return", "exchange"]


@pytest.mark.parametrize(("choice", "left"), [({}, 10), ({"restock": False}, 7)])
def test_units_refunded_before_they_ship_go_back_into_stock(
    order, line, mug, refund_by_api, choice, left
):
    refund_by_api(order, items=[{"line": line, "quantity": 3}], **choice)
    assert in_stock(mug) == left


def test_staff_say_whether_a_refunded_unit_has_shipped(order, line, mug, refund_by_api):
    def counts():
        row = order.lines.get()
        return row.kept, row.to_ship, in_stock(mug)

    by_staff(order, deliveries.ship, Tracking(), {line: 2})
    (error,) = refund_by_api(order, items=[{"line": line}]).json()["errors"]
    assert (error["code"], counts()) == ("shipped_or_not", (2, 1, 7))
    two_unshipped = [{"line": line, "quantity": 2, "shipped": False}]
    assert refund_by_api(order, items=two_unshipped).status_code == 409

    refund_by_api(order, items=[{"line": line, "shipped": True}])
    assert counts() == (1, 1, 7)
    refund_by_api(order, items=[{"line": line, "quantity": 2}])
    assert counts() == (0, 0, 8)
