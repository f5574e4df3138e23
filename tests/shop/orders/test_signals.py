import pytest
from django.db import transaction

from shop.core.models import Shop
from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.orders import deliveries, funds, signals
from shop.orders.changes import Actor, changing
from shop.orders.models import Order
from shop.payments import charges, disputes, refunds, sandbox
from shop.payments.models import Dispute, Refund
from shop.refunds import cancellations
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, refund
from tests.shop.trade import by_staff, line_ids

pytestmark = pytest.mark.usefixtures("books")

FAILING_WORK = "/admin/jobs/job/"


@pytest.fixture
def listen():
    connected = []

    def connect(signal, receiver):
        signal.connect(receiver)
        connected.append((signal, receiver))

    yield connect
    for signal, receiver in connected:
        signal.disconnect(receiver)


@pytest.fixture
def heard(listen, later):
    """Lets the jobs run, and gives the names of the signals that came since it was last asked."""
    calls = []

    def receiver(sender, signal, order, **more):
        assert (sender, type(order)) == (Order, Order)
        calls.append((signal.name.removeprefix("order_"), more))

    for name in signals.__all__:
        listen(getattr(signals, name), receiver)

    def since(**span):
        calls.clear()
        later(**span)
        since.arguments = [more for _name, more in calls]
        return [name for name, _more in calls]

    return since


@pytest.fixture
def bank(db):
    shop = Shop.current()
    shop.bank_details = "IBAN 12345"
    shop.save()


def paid_by_card(heard):
    order, payment = buy()
    sandbox.pay(payment)
    assert heard() == ["placed", "paid"]
    return order, payment


def test_an_order_is_placed_at_the_checkout_and_paid_when_the_gateway_says_so(heard):
    _order, payment = buy()
    assert heard() == ["placed"]
    sandbox.pay(payment)
    sandbox.pay(payment)
    assert heard() == ["paid"]


@pytest.mark.parametrize("price", ["50.00", "0.00"])
def test_an_order_that_needs_no_gateway_is_placed_and_paid_at_once(heard, price):
    factories.order(factories.customer(), {factories.variant(price): 1})
    assert heard() == ["placed", "paid"]


def test_a_declined_card_pays_nothing(heard):
    sandbox.decline(buy()[1])
    assert heard() == ["placed"]


def test_each_parcel_is_heard_of(heard):
    order = factories.order(factories.customer(), {factories.variant(): 2})
    heard()
    one = {line_ids(order)[0]: 1}
    parcels = [by_staff(order, deliveries.ship, deliveries.Tracking(), one) for _ in range(2)]
    assert heard() == ["shipped", "shipped"]
    assert heard.arguments == [{"parcel": parcel} for parcel in parcels]


def test_a_cancelled_order_is_refunded_to_the_card_or_the_deposit(heard):
    by_card, _payment = paid_by_card(heard)
    from_deposit = factories.order(factories.customer(), {factories.variant(): 1})
    heard()
    for order in (by_card, from_deposit):
        cancel(order)
        assert heard() == ["cancelled", "refunded"]
        assert heard.arguments[1] == {"refund": funds.payments_of(order).get().refunds.get()}


def test_an_order_that_expires_is_cancelled_and_is_paid_if_it_is_revived(heard, bank):
    _order, payment = buy(payment="bank_transfer")
    assert heard(days=8) == ["placed", "cancelled"]
    charges.mark_received(payment, factories.owner())
    assert heard() == ["paid"]


def test_money_that_comes_too_late_is_refunded_and_pays_nothing(heard):
    _order, payment = buy()
    assert heard(hours=2) == ["placed", "cancelled"]
    sandbox.pay(payment)
    assert heard() == ["refunded"]


def test_a_refund_by_transfer_is_heard_of_once_staff_have_sent_it(heard, bank):
    order, payment = buy(payment="bank_transfer")
    charges.mark_received(payment, factories.owner())
    refund(order, "5.00")
    assert heard() == ["placed", "paid"]
    refunds.mark_sent(Refund.objects.get(), factories.owner())
    assert heard() == ["refunded"]


def test_a_refund_that_the_bank_turns_down_is_not_heard_of(heard):
    order, _payment = paid_by_card(heard)
    refund(order, "5.00")
    sandbox.turn_down(Refund.objects.get())
    assert heard() == []


def test_a_refund_in_the_gateways_dashboard_is_heard_of(heard):
    _order, payment = paid_by_card(heard)
    refunds.record_outside(payment, "by-hand", 500)
    assert heard() == ["refunded"]


def test_a_lost_dispute_refunds_and_cancels(heard):
    _order, payment = paid_by_card(heard)
    disputes.record(payment, disputes.Report("case", Dispute.Stage.OPEN, payment.amount))
    assert heard() == []
    disputes.record(payment, disputes.Report("case", Dispute.Stage.LOST, payment.amount))
    assert heard() == ["refunded", "cancelled"]


def test_nothing_is_heard_of_a_preview_or_of_a_rollback(heard):
    order, _payment = paid_by_card(heard)
    with changing(order.pk, Actor.staff(None), rehearse=True) as change:
        cancellations.cancel(change, "Only looking")
    with transaction.atomic():
        factories.order(factories.customer(), {factories.variant(): 1})
        transaction.set_rollback(True)
    assert heard() == []


def test_no_job_is_stored_when_nobody_listens():
    cancel(factories.order(factories.customer(), {factories.variant(): 1}))
    assert not Job.objects.filter(task__contains="signals").exists()


def test_a_receiver_that_fails_is_called_again_alone_and_staff_see_it(listen, later, client):
    calls, faults = [], [ConnectionError("The warehouse is away")] * 2

    def flaky(order, **_):
        calls.append("flaky")
        if faults:
            raise faults.pop()

    async def steady(order, **_):
        calls.append("steady")

    flaky.__module__ = "shop.coupons.handlers"
    listen(signals.order_paid, flaky)
    listen(signals.order_paid, steady)
    order = factories.order(factories.customer(), {factories.variant(): 1})
    assert (order.status, calls) == ("confirmed", [])
    later()
    client.force_login(factories.owner())
    page = client.get(FAILING_WORK).text
    assert "Telling Coupons that an order was paid" in page and "The warehouse is away" in page
    assert f"/admin/orders/order/{order.pk}/change/" in page
    for _ in range(3):
        later(hours=1)
    assert calls == ["flaky", "steady", "flaky", "flaky"]
    assert not Job.objects.filter(attempts__gt=0).exists()


def test_news_for_a_receiver_that_is_gone_waits_for_staff(client):
    def removed(**_):
        pass

    signals.order_placed.connect(removed)
    buy()
    signals.order_placed.disconnect(removed)
    jobs.sweep()
    client.force_login(factories.owner())
    page = client.get(FAILING_WORK).text
    assert "no longer listens" in page and "Given up" in page and "mail server" not in page
