import time
from datetime import timedelta

import pytest

from shop.deposits import services as deposits
from shop.payments import charges, gateways, sources
from shop.payments.stripe import api
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, fresh, refund_rows


def test_the_buyer_gets_a_link_from_one_request(server, account):
    order, payment = buy()
    (session,) = account.all("checkout.session")
    assert payment.action_url == session["url"]
    assert (session["amount_total"], session["currency"]) == (5000, "usd")
    assert order.status == "unpaid"
    assert server.requests == ["create_session"]


def test_the_order_is_confirmed_by_the_time_the_buyer_is_back(account, client):
    order, payment = buy()
    account.pay(payment.action_url)
    back = client.get(account.all("checkout.session")[0]["success_url"])
    assert back.url == order.get_absolute_url()
    assert fresh(order).status == "confirmed"
    assert (fresh(payment).label, payment.action_url) == ("Visa 4242", "")
    assert payment.reference == account.all("payment_intent")[0]["id"]


def test_coming_back_without_paying_pays_nothing(client):
    order, payment = buy()
    client.get(payment.return_url)
    assert fresh(order).status == "unpaid"
    assert fresh(payment).action_url


def test_the_buyer_gets_back_to_the_order_while_stripe_is_down(server, client):
    order, payment = buy()
    server.spoil("find", "err")
    assert client.get(payment.return_url).url == order.get_absolute_url()


def test_a_payment_is_found_with_no_webhook_and_no_return(account, wait, settled):
    order, payment = buy()
    wait(minutes=59)
    account.pay(payment.action_url)
    wait(minutes=2)
    assert fresh(order).status == "confirmed"
    assert settled()


def test_a_page_that_nobody_pays_is_closed_after_few_reads(server, account, wait, settled):
    order, payment = buy()
    wait(hours=2)
    assert (fresh(order).status, fresh(payment).status) == ("expired", "cancelled")
    assert account.all("checkout.session")[0]["status"] == "expired"
    assert server.requests.count("find") < 20
    assert settled()


@pytest.mark.parametrize("minutes", [5, 30, 24 * 60, 3 * 24 * 60])
def test_any_payment_window_fits_stripes_limits_on_expiry(settings, account, wait, minutes):
    settings.SHOP_PAYMENT_WINDOW = timedelta(minutes=minutes)
    order, payment = buy()
    session = account.all("checkout.session")[0]
    assert session["expires_at"] >= int(payment.expires.timestamp())
    wait(minutes=min(minutes, 24 * 60) + 1)
    assert (fresh(order).status, session["status"]) == ("expired", "expired")


def test_cancelling_the_order_closes_the_page(account, wait):
    order, _payment = buy()
    cancel(order)
    wait()
    assert account.all("checkout.session")[0]["status"] == "expired"


def test_money_that_beats_the_closing_of_the_page_goes_back(account, wait, settled):
    order, payment = buy()
    cancel(order)
    account.pay(payment.action_url)
    wait(hours=2)
    assert account.charged == account.refunded == [5000]
    assert refund_rows() == [("stripe", 5000, "succeeded")]
    assert fresh(order).status == "cancelled"
    assert settled()


def test_a_late_top_up_still_reaches_the_deposit(server, account, wait):
    user = factories.customer(deposit="0")
    payment = fresh(deposits.top_up(user, 2000, sources.choose(user, "card")))
    account.pay(payment.action_url)
    charges.abandon(charges.of(deposits.TOP_UP, user.pk))
    wait()
    assert deposits.balance(user) == 2000


@pytest.mark.parametrize("fault", ["lose", "drop", "busy", "err", "err_after"])
def test_a_link_that_did_not_come_is_made_again(server, account, wait, fault):
    server.spoil("create_session", fault, times=2)
    order, payment = buy()
    assert (payment.status, payment.action_url) == ("pending", "")
    wait(minutes=1)
    account.pay(fresh(payment).action_url)
    wait(minutes=1)
    assert fresh(order).status == "confirmed"
    assert account.charged == [5000]


def test_one_dropped_reply_is_retried_while_the_buyer_waits(server, account):
    server.spoil("create_session", "drop")
    assert buy()[1].action_url
    assert len(account.all("checkout.session")) == 1


def test_the_buyer_does_not_wait_for_a_stripe_that_hangs(server, monkeypatch, wait):
    assert 2 * sum(api.TIMEOUT) < 25
    with monkeypatch.context() as patch:
        patch.setattr(api, "TIMEOUT", (1, 0.2))
        server.spoil("create_session", "hang", times=5)
        start = time.monotonic()
        _order, payment = buy()
    assert time.monotonic() - start < 8
    assert server.requests == ["create_session"] * 2
    server.mend()
    wait(seconds=20)
    assert fresh(payment).action_url


def test_of_two_pages_made_at_once_only_the_first_is_ever_shown(account):
    _order, payment = buy()
    link = payment.action_url
    charges.record(payment, gateways.named("stripe").prepare(payment))
    assert len(account.all("checkout.session")) == 2
    assert fresh(payment).action_url == link


def test_a_wrong_key_fails_the_payment_and_tells_staff(settings, wait, mailoutbox, settled):
    settings.STRIPE_SECRET_KEY = "sk_test_revoked"
    _order, payment = buy()
    assert payment.status == "failed"
    assert payment.failure.startswith("Card payments are not working")
    wait(hours=2)
    assert any("Invalid API Key" in each.body for each in mailoutbox)
    assert not any("API Key" in each.body for each in mailoutbox if payment.email in each.to)
    assert settled()


def test_an_account_with_managed_payments_on_takes_cards(account, paid):
    account.managed_payments = True
    paid()
    assert account.charged == [5000]
