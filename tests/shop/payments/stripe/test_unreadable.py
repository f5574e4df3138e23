"""A payment whose fate Stripe will not tell."""

import pytest

from shop.deposits import services as deposits
from shop.payments import sources
from tests.shop import factories
from tests.shop.payments.trade import buy, cancel, fresh
from tests.stripe_server import SECRET_KEY


def notices(mailoutbox, subject="cannot be read"):
    return [each for each in mailoutbox if subject in each.subject]


@pytest.fixture(params=["checkout", "payment_methods", "revoked", "outage", "other account"])
def blind(request, server, settings):
    """Makes payments unreadable in one of several ways, and returns what mends it."""

    def spoil():
        objects = server.account.objects
        match request.param:
            case "revoked":
                settings.STRIPE_SECRET_KEY = "rk_test_revoked"
            case "outage":
                server.spoil("find", "busy", times=1000)
            case "other account":
                server.account.objects = {}
            case resource:
                server.forbidden.add(resource)

        def mend():
            settings.STRIPE_SECRET_KEY, server.account.objects = SECRET_KEY, objects
            server.forbidden.clear()
            server.mend()

        return mend

    return spoil


def test_a_paid_order_does_not_expire_and_staff_are_told_once(
    account, blind, client, wait, mailoutbox
):
    order, payment = buy()
    account.pay(payment.action_url)
    mend = blind()
    client.get(payment.return_url)
    wait(hours=3)
    assert (fresh(order).status, fresh(payment).in_doubt) == ("unpaid", True)
    (notice,) = notices(mailoutbox)
    assert str(order) in notice.body
    assert order.email not in notice.to
    mend()
    wait(hours=2)
    assert (fresh(order).status, fresh(payment).in_doubt) == ("confirmed", False)
    assert (account.charged, account.refunded) == ([5000], [])


def test_an_order_expires_once_it_is_known_to_be_unpaid(server, wait, settled):
    order, _payment = buy()
    server.forbidden.add("checkout")
    wait(hours=2)
    assert fresh(order).status == "unpaid"
    server.forbidden.clear()
    wait(hours=2)
    assert fresh(order).status == "expired"
    assert settled()


def test_a_short_outage_troubles_nobody(server, wait, mailoutbox):
    buy()
    server.spoil("find", "busy", times=2)
    wait(hours=2)
    assert notices(mailoutbox) == []


def test_a_page_from_another_account_is_dropped_with_its_order(account, wait, settled):
    order, payment = buy()
    account.objects.clear()
    wait(hours=2)
    cancel(order)
    wait(hours=2)
    assert not fresh(payment).in_doubt
    assert settled()


def test_staff_hear_of_a_top_up_that_cannot_be_read(server, wait, mailoutbox):
    user = factories.customer(deposit="0")
    deposits.top_up(user, 2000, sources.choose(user, "card"))
    server.forbidden.add("checkout")
    wait(minutes=2)
    assert len(notices(mailoutbox)) == 1


def test_staff_hear_of_a_refund_that_the_key_cannot_make(server, account, paid, wait, mailoutbox):
    order, _payment = paid()
    server.forbidden.add("refunds")
    cancel(order)
    wait(minutes=10)
    assert "Refunds are not being sent" in notices(mailoutbox, "shop's key")[0].body
    server.forbidden.clear()
    wait(hours=1)
    assert account.refunded == [5000]


def test_a_key_that_cannot_read_disputes_still_refunds(server, account, paid, wait, mailoutbox):
    server.forbidden.add("disputes")
    cancel(paid()[0])
    wait(hours=2)
    assert account.refunded == [5000]
    assert "cannot see disputes" in notices(mailoutbox, "shop's key")[0].body
