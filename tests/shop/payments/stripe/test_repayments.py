import pytest

from shop.deposits import services as deposits
from shop.payments import refunds, sources
from shop.payments.models import Refund
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, fresh, refund, refund_rows
from tests.stripe_params import Refusal


def in_dashboard(account, amount):
    intent = account.all("payment_intent")[-1]
    return account.create_refund({"payment_intent": intent["id"], "amount": amount})


def test_a_cancelled_order_is_refunded_at_once(account, paid):
    cancel(paid()[0])
    assert account.refunded == [5000]
    assert refund_rows() == [("stripe", 5000, "succeeded")]


def test_a_webhook_that_beats_the_reply_makes_one_refund(server, account, paid, deliver, meanwhile):
    order, _payment = paid()
    seen = []

    def webhook():
        deliver(account.events[-1])
        seen.extend(refund_rows())

    server.spoil("create_refund", meanwhile(webhook))
    refund(order, "10.00")
    assert seen == refund_rows() == [("stripe", 1000, "succeeded")]
    assert account.refunded == [1000]
    assert fresh(order).held == 4000


@pytest.mark.parametrize("fault", ["lose", "drop", "busy", "err_after"])
def test_an_unknown_refund_is_settled_once(server, account, paid, wait, fault):
    order, _payment = paid()
    server.spoil("create_refund", fault, times=2)
    refund(order, "10.00")
    assert refund_rows() == [("stripe", 1000, "pending")]
    wait(minutes=5)
    assert refund_rows() == [("stripe", 1000, "succeeded")]
    assert account.refunded == [1000]


def test_a_refund_is_not_repeated_after_stripe_has_forgotten_its_key(server, account, paid, wait):
    order, _payment = paid()
    server.spoil("create_refund", "drop", times=2)
    refund(order, "10.00")
    server.spoil("list_refunds", "busy", times=1000)
    wait(hours=26)
    server.mend()
    wait(hours=2)
    assert refund_rows() == [("stripe", 1000, "succeeded")]
    assert account.refunded == [1000]


def test_a_replayed_500_is_waited_out(server, account, paid, wait):
    order, _payment = paid()
    server.spoil("create_refund", "err")
    refund(order, "10.00")
    wait(hours=23)
    assert account.refunded == []
    wait(hours=3)
    assert account.refunded == [1000]
    assert refund_rows() == [("stripe", 1000, "succeeded")]


def test_two_equal_refunds_are_both_made(server, account, paid, wait):
    order, _payment = paid()
    server.spoil("create_refund", "drop", times=2)
    refund(order, "10.00")
    refund(order, "10.00")
    wait(minutes=5)
    assert account.refunded == [1000, 1000]


def test_a_pending_refund_is_followed_to_its_end(account, paid, wait):
    account.refunds_start_as = "pending"
    cancel(paid()[0])
    wait(hours=2)
    assert refund_rows() == [("stripe", 5000, "pending")]
    account.update_refund(account.all("refund")[0], "succeeded")
    wait(hours=1)
    assert refund_rows() == [("stripe", 5000, "succeeded")]


@pytest.mark.parametrize("webhooks", [True, False])
def test_a_refund_that_the_bank_turns_down_falls_to_staff(
    account, paid, deliver, wait, mailoutbox, webhooks
):
    order, _payment = paid()
    cancel(order)
    account.update_refund(account.all("refund")[0], "failed")
    if webhooks:
        deliver(*reversed(account.events), *account.events)
    else:
        wait(hours=2)
    assert refund_rows() == [("stripe", 5000, "failed"), ("bank_transfer", 5000, "pending")]
    (to_staff,) = (each for each in mailoutbox if "waiting to be sent" in each.subject)
    assert "expired or canceled card" in to_staff.body
    assert any("by bank transfer" in each.body for each in mailoutbox if order.email in each.to)


def test_a_refund_that_stripe_refuses_is_not_tried_for_ever(
    server, paid, wait, mailoutbox, settled
):
    order, _payment = paid()
    server.spoil("create_refund", Refusal("It is too old.", code="charge_not_refundable"))
    cancel(order)
    wait(hours=2)
    assert refund_rows() == [("stripe", 5000, "failed"), ("bank_transfer", 5000, "pending")]
    assert any("too old" in each.body for each in mailoutbox)
    assert settled()


@pytest.mark.parametrize("webhooks", [True, False])
def test_a_refund_from_the_dashboard_is_recorded_once(account, paid, deliver, wait, webhooks):
    order, _payment = paid()
    in_dashboard(account, 1000)
    if webhooks:
        deliver(*account.events, *account.events)
    else:
        wait(hours=3)
    assert refund_rows() == [("stripe", 1000, "succeeded")]
    assert fresh(order).held == 4000
    cancel(order)
    assert account.refunded == [1000, 4000]


def test_a_refund_can_be_heard_of_before_its_payment(account, deliver):
    order, payment = buy()
    account.pay(payment.action_url)
    in_dashboard(account, 1000)
    deliver(*reversed(account.events))
    assert fresh(order).held == 4000


@pytest.mark.parametrize("amount", [5000, 2000])
def test_a_dashboard_refund_that_the_shop_has_not_heard_of_counts_towards_its_own(
    account, paid, deliver, amount
):
    order, _payment = paid()
    in_dashboard(account, amount)
    cancel(order)
    deliver()
    assert sum(account.refunded) == 5000
    assert refund_rows() == [("stripe", each, "succeeded") for each in account.refunded]


def test_a_dashboard_refund_in_the_last_moment_counts_too(server, account, paid):
    order, _payment = paid()
    server.spoil("list_refunds", lambda: in_dashboard(account, 5000))
    cancel(order)
    assert refund_rows() == [("stripe", 5000, "succeeded")]


def test_staff_can_make_good_a_failed_refund_in_the_dashboard(account, paid, deliver):
    cancel(paid()[0])
    account.update_refund(account.all("refund")[0], "failed")
    deliver()
    in_dashboard(account, 5000)
    deliver()
    assert refund_rows() == [("stripe", 5000, "failed"), ("stripe", 5000, "succeeded")]


def test_money_that_went_back_twice_leaves_the_deposit_again(account, paid, deliver, mailoutbox):
    order, _payment = paid()
    cancel(order, sources.choose(order.customer, "deposit"))
    in_dashboard(account, 5000)
    deliver(*account.events, *account.events)
    assert sum("refunded twice" in each.subject for each in mailoutbox) == 1
    assert deposits.balance(order.customer) == 0


def test_a_top_up_refunded_in_the_dashboard_leaves_the_deposit(account, deliver):
    user = factories.customer(deposit="0")
    account.pay(fresh(deposits.top_up(user, 2000, sources.choose(user, "card"))).action_url)
    in_dashboard(account, 500)
    deliver()
    assert deposits.balance(user) == 1500


def test_a_refund_beyond_the_first_page_of_the_list_is_found(server, account, paid):
    order, _payment = paid()
    server.spoil("create_refund", "drop", times=2)
    refund(order, "10.00")
    for _each in range(100):
        in_dashboard(account, 1)["status"] = "failed"
    server.requests.clear()
    refunds.settle(Refund.objects.get().pk)
    assert server.requests == ["list_refunds"] * 2
    assert refund_rows() == [("stripe", 1000, "succeeded")]


def test_once_stripe_is_switched_off_its_refunds_fall_to_staff(settings, paid):
    order, _payment = paid()
    settings.SHOP_GATEWAYS = settings.SHOP_GATEWAYS[:2]
    cancel(order)
    assert refund_rows() == [("bank_transfer", 5000, "pending")]


def test_an_order_that_is_wholly_refunded_in_the_dashboard_is_not_shipped(account, paid, deliver):
    order, _payment = paid()
    in_dashboard(account, 5000)
    deliver()
    assert (fresh(order).status, order.lines.get().variant.stock) == ("cancelled", 100)
    assert refund_rows() == [("stripe", 5000, "succeeded")]
