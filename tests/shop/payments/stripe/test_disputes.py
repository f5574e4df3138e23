import pytest

from shop.deposits import services as deposits
from shop.orders import deliveries, funds, search
from shop.orders.amendments import Swap
from shop.orders.models import Order
from shop.payments import refunds, sources
from shop.payments.models import Refund
from shop.refunds import decisions, requests
from tests.shop import factories
from tests.shop.payments.trade import cancel, fresh, refund, refund_rows
from tests.shop.trade import by_customer, by_staff, in_stock, line_ids, refused

pytestmark = pytest.mark.postgres


@pytest.fixture(params=["webhooks", "no webhook secret"])
def hear(request, settings, account, deliver, wait):
    """Lets the news reach the shop, twice over."""

    def hear():
        if request.param == "webhooks":
            deliver(*[each for each in account.events if "dispute" in each["type"]] * 2)
        else:
            settings.STRIPE_WEBHOOK_SECRET = ""
            wait(hours=2, minutes=1)

    return hear


def to_ship():
    return list(search.to_ship(Order.objects.all()))


def subjects(mailoutbox, words):
    return [each for each in mailoutbox if words in each.subject]


@pytest.mark.parametrize(
    ("opens", "ends", "subject"),
    [
        ("needs_response", "won", "Disputed"),
        ("warning_needs_response", "warning_closed", "Inquiry"),
    ],
)
def test_staff_are_told_and_nothing_ships_until_it_is_over(
    account, paid, hear, mailoutbox, opens, ends, subject
):
    order, _payment = paid()
    dispute = account.dispute(opens)
    hear()
    (notice,) = subjects(mailoutbox, subject)
    assert "fraudulent" in notice.body
    assert "Answer by" in notice.body
    assert to_ship() == []
    with refused("disputed"):
        by_staff(order, deliveries.prepare)
    with refused("disputed"):
        by_staff(order, deliveries.ship, deliveries.Tracking())
    account.update_dispute(dispute, ends)
    hear()
    assert to_ship() == [order]
    assert (fresh(order).held, refund_rows()) == (5000, [])


@pytest.mark.parametrize("heard_first", [True, False])
@pytest.mark.parametrize(("verdict", "sent"), [("won", [5000]), ("lost", [])])
def test_a_refund_waits_for_the_verdict_and_the_buyer_is_paid_once(
    account, paid, hear, wait, mailoutbox, settled, heard_first, verdict, sent
):
    order, _payment = paid()
    dispute = account.dispute()
    if heard_first:
        hear()
    cancel(order)
    wait(hours=1)
    assert refund_rows() == [("stripe", 5000, "pending")]
    account.update_dispute(dispute, verdict)
    hear()
    assert refund_rows() == [("stripe", 5000, "succeeded")]
    assert account.refunded == sent
    assert subjects(mailoutbox, "waiting to be sent") == subjects(mailoutbox, "twice") == []
    assert settled()


@pytest.mark.parametrize(
    ("status", "sent"), [("under_review", []), ("warning_under_review", [5000])]
)
def test_a_disputed_payment_is_never_refunded_to_the_deposit(account, paid, deliver, status, sent):
    order, _payment = paid()
    account.dispute(status)
    deliver()
    cancel(order, sources.choose(order.customer, "deposit"))
    assert (deposits.balance(order.customer), account.refunded) == (0, sent)


def test_a_lost_dispute_cancels_an_order_that_has_not_shipped(account, paid, hear):
    order, _payment = paid()
    account.dispute("lost", amount=5100)  # the rate of exchange has moved
    hear()
    assert (fresh(order).status, order.held) == ("cancelled", 0)
    assert in_stock(order.lines.get().variant) == 100
    assert (refund_rows(), account.refunded) == ([("stripe", 5000, "succeeded")], [])


def test_a_lost_dispute_stops_the_rest_of_a_partly_shipped_order(account, deliver):
    variant = factories.variant("25.00")
    order = factories.order(factories.customer(), {variant: 2}, "card")
    account.pay(funds.payments_of(order).get().action_url)
    deliver()
    by_staff(order, deliveries.ship, deliveries.Tracking(), {line_ids(order)[0]: 1})
    account.dispute("lost")
    deliver()
    assert (fresh(order).owed, in_stock(variant), to_ship()) == (0, 99, [])


def ask_to_exchange(order, price):
    line = order.lines.get()
    wanted = factories.variant(price, 10, of=line.variant)
    return wanted, by_customer(order, requests.request_exchange, [Swap(line.pk, wanted.pk)])


@pytest.mark.parametrize(("verdict", "sent"), [("lost", []), ("won", [5000])])
def test_a_lost_dispute_makes_a_return_of_an_open_exchange(account, paid, deliver, verdict, sent):
    order = factories.deliver(paid()[0])
    wanted, request = ask_to_exchange(order, "50.00")
    dispute = account.dispute("lost")
    deliver()
    assert in_stock(wanted) == 10
    by_staff(order, decisions.receive, request.pk, restock=True)
    account.update_dispute(dispute, verdict)
    deliver()
    assert (fresh(order).outcome, to_ship(), account.refunded) == ("returned", [], sent)


def test_no_difference_is_asked_for_what_a_lost_dispute_has_cancelled(account, deliver):
    order = factories.order(factories.customer(), {factories.variant("25.00"): 2}, "card")
    account.pay(funds.payments_of(order).get().action_url)
    deliver()
    _wanted, request = ask_to_exchange(factories.deliver(order), "31.00")
    by_staff(order, decisions.receive, request.pk, restock=True)
    account.dispute("lost")
    deliver()
    assert (fresh(order).due, order.held, order.expires) == (0, 0, None)
    assert not [each for each in account.all("checkout.session") if each["status"] == "open"]


def test_a_loss_is_money_gone_and_a_late_win_brings_it_back(account, paid, hear):
    order = factories.deliver(paid()[0])
    dispute = account.dispute("lost", amount=2000)
    hear()
    assert (fresh(order).held, order.credited, order.documents.last().total) == (3000, 2000, -2000)
    account.update_dispute(dispute, "won")
    hear()
    assert (fresh(order).held, order.credited, account.refunded) == (5000, 0, [])


def test_a_lost_part_stands_for_the_refund_that_was_promised(account, paid, deliver):
    order = factories.deliver(paid()[0])
    dispute = account.dispute(amount=2000)
    deliver()
    refund(order, "20.00")
    account.update_dispute(dispute, "lost")
    deliver()
    assert (fresh(order).held, refund_rows()) == (3000, [("stripe", 2000, "succeeded")])


def test_a_refund_to_the_deposit_is_taken_back_while_the_bank_has_paid_it_too(
    account, paid, deliver
):
    order, _payment = paid()
    cancel(order, sources.choose(order.customer, "deposit"))
    dispute = account.dispute("lost")
    deliver()
    assert deposits.balance(order.customer) == 0
    account.update_dispute(dispute, "won")
    deliver()
    assert (deposits.balance(order.customer), account.refunded) == (5000, [])


@pytest.mark.parametrize(
    ("taken", "status"), [([], "confirmed"), ([{"amount": -5000}], "cancelled")]
)
def test_a_prevented_dispute_is_lost_only_if_money_was_taken(account, paid, deliver, taken, status):
    order, _payment = paid()
    account.dispute("prevented")["balance_transactions"] = taken
    deliver()
    assert fresh(order).status == status


def test_a_refund_that_a_dispute_overtakes_is_not_sent_by_hand(account, paid, deliver, mailoutbox):
    account.refunds_start_as = "pending"
    cancel(paid()[0])
    dispute = account.dispute()
    deliver()
    assert subjects(mailoutbox, "waiting to be sent") == []
    with refused("disputed"):
        refunds.mark_sent(Refund.objects.last(), factories.owner())
    account.update_dispute(dispute, "lost")
    deliver()
    assert refund_rows() == [("stripe", 5000, "failed"), ("stripe", 5000, "succeeded")]


@pytest.mark.parametrize(("verdict", "left"), [("won", 2000), ("lost", 0)])
def test_a_disputed_top_up_cannot_be_spent(account, deliver, mailoutbox, verdict, left):
    user = factories.customer(deposit="0")
    account.pay(fresh(deposits.top_up(user, 2000, sources.choose(user, "card"))).action_url)
    dispute = account.dispute()
    deliver()
    assert deposits.balance(user) == 0
    account.update_dispute(dispute, verdict)
    deliver()
    assert deposits.balance(user) == left
    assert subjects(mailoutbox, "already spent") == []
