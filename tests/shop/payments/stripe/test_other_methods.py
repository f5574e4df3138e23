"""Wallets, bank debits and vouchers, which the owner turns on in Stripe's dashboard."""

import pytest
from django.core import mail

from shop.deposits import services as deposits
from shop.orders import amendments, deliveries, funds
from shop.payments import sources
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, fresh, refund, refund_rows
from tests.shop.trade import by_customer, by_staff, in_stock, line_ids, refused


@pytest.fixture
def pay_by(account, deliver):
    def pay(kind, details=None, **choices):
        order, payment = buy(**choices)
        account.pay_by(payment.action_url, kind, **details or {})
        deliver(account.events[-1])
        return fresh(order), fresh(payment)

    return pay


def emails(order):
    return [each for each in mail.outbox if each.to == [order.email]]


def test_the_label_says_what_was_used_and_only_a_card_is_kept(pay_by):
    apple = {"brand": "visa", "last4": "4242", "wallet": {"type": "apple_pay"}}
    assert pay_by("card", apple)[1].label == "Visa 4242 (Apple Pay)"
    assert pay_by("paypal")[0].documents.get().paid_by == "PayPal"
    order, payment = pay_by("revolut_pay", save_card=True)
    assert (order.status, payment.label) == ("confirmed", "Revolut Pay")
    assert not order.customer.saved_methods.exists()


def test_a_debit_holds_its_order_for_as_long_as_the_banks_take(
    pay_by, account, server, client, deliver, wait, settings, settled
):
    settings.SHOP_TRANSFER_WINDOW = settings.SHOP_PAYMENT_WINDOW * 2
    order, payment = pay_by("sepa_debit", {"last4": "3000"})
    deliver()
    wait(hours=5)
    assert (fresh(order).status, fresh(payment).status) == ("unpaid", "pending")
    assert server.requests.count("find") < 12
    (told,) = [each for each in emails(order) if "on its way" in each.subject]
    assert "$50.00 by SEPA Direct Debit 3000 is on its way" in told.body
    client.force_login(order.customer)
    page = client.get(order.get_absolute_url()).text
    assert "Your payment is on its way" in page
    for words in ("Choose how to pay", "Finish paying", "We hold your items until", "not paid yet"):
        assert words not in page
    assert "is not paid yet" not in client.get("/cart/").text

    dearer = factories.variant("60.00", of=order.goods[0].variant)
    with refused("not_paid"):
        by_staff(order, deliveries.ship, deliveries.Tracking())
    with refused("payment_clearing"):
        by_customer(order, funds.pay, sources.choose(order.customer, "card"))
    with refused("payment_clearing"):
        by_customer(order, amendments.swap, [amendments.Swap(line_ids(order)[0], dearer.pk)])

    account.clear()
    deliver(account.events[-1])
    assert (fresh(order).status, account.charged) == ("confirmed", [5000])
    wait(hours=1)
    assert settled()


@pytest.mark.parametrize("by_webhook", [True, False])
def test_a_debit_that_fails_late_frees_the_stock_and_says_so_once(
    pay_by, account, deliver, wait, by_webhook
):
    order, _payment = pay_by("us_bank_account")
    wait(hours=2)
    mail.outbox.clear()
    account.clear(arrives=False)
    deliver(account.events[-1]) if by_webhook else wait(hours=1)
    assert (fresh(order).status, in_stock(order.goods[0].variant)) == ("expired", 100)
    (told,) = emails(order)
    assert "(ACH Direct Debit) did not go through. The money did not arrive." in told.body


def test_a_debit_that_cannot_be_stopped_is_refunded_when_it_lands(pay_by, account, wait):
    order, _payment = pay_by("sepa_debit")
    cancel(order)
    wait(hours=2)
    assert "If it reaches us, we refund it." in emails(order)[-1].body
    account.clear()
    wait(hours=1)
    assert (fresh(order).status, account.refunded) == ("cancelled", [5000])


def test_instructions_hold_an_order_as_long_as_a_transfer_and_late_money_goes_back(
    pay_by, account, client, wait, settings
):
    settings.SHOP_TRANSFER_WINDOW = settings.SHOP_PAYMENT_WINDOW * 3
    order, payment = pay_by("customer_balance")
    wait(hours=2)
    client.force_login(order.customer)
    assert "/voucher/" in payment.action_url
    assert payment.action_url in client.get(order.get_absolute_url()).text
    assert fresh(order).status == "unpaid"
    wait(hours=2)
    assert fresh(order).status == "expired"
    account.clear()
    wait(hours=1)
    assert account.refunded == [5000]


def test_what_stripe_cannot_refund_is_left_for_staff_to_transfer(pay_by, account, deliver):
    order, _payment = pay_by("oxxo")
    account.clear()
    deliver(account.events[-1])
    refund(order, "10.00")
    assert refund_rows() == [("stripe", 1000, "failed"), ("bank_transfer", 1000, "pending")]


def test_a_top_up_by_debit_counts_only_once_it_has_cleared(account, deliver):
    user = factories.customer(deposit="0")
    payment = fresh(deposits.top_up(user, 2000, sources.choose(user, "card")))
    account.pay_by(payment.action_url, "bacs_debit")
    deliver()
    assert deposits.balance(user) == 0
    account.clear()
    deliver(account.events[-1])
    assert deposits.balance(user) == 2000
