from itertools import permutations
from uuid import uuid4

import pytest

from shop.jobs.models import Job
from shop.payments.models import Payment
from tests.shop.payments.trade import buy, fresh
from tests.stripe_server import signed


def test_a_decline_that_arrives_again_leaves_the_order_paid(account, deliver):
    order, payment = buy()
    link = payment.action_url
    account.pay(link, "insufficient_funds")
    (decline,) = account.events
    deliver(decline)
    assert (fresh(payment).status, payment.action_url) == ("pending", link)
    account.pay(link)
    deliver(*account.events[1:])
    deliver(decline)
    assert (fresh(order).status, fresh(payment).status) == ("confirmed", "succeeded")


def test_neither_order_nor_repeats_matter(account, deliver, mailoutbox):
    for turns in permutations(range(3)):
        account.events.clear()
        order, payment = buy()
        account.pay(payment.action_url, "generic_decline")
        account.pay(payment.action_url)
        deliver(*(account.events[turn] for turn in turns * 2))
        assert (fresh(order).status, order.held) == ("confirmed", 5000)
        assert sum(f"{order} is confirmed" in each.subject for each in mailoutbox) == 1
    assert account.refunded == []


def test_an_event_is_not_taken_at_its_word(account, deliver):
    order, _payment = buy()
    claim = account.all("checkout.session")[0] | {"status": "complete", "payment_status": "paid"}
    deliver({"object": "event", "type": "checkout.session.completed", "data": {"object": claim}})
    assert fresh(order).status == "unpaid"


@pytest.mark.parametrize(
    "subject",
    [
        {"object": "checkout.session", "metadata": {"shopclerk_payment": str(uuid4())}},
        {"object": "payment_intent", "metadata": {"shopclerk_payment": "17"}},
        {"object": "refund", "payment_intent": "pi_elsewhere", "metadata": {}},
        {"object": "refund", "payment_intent": None, "metadata": None},
        {"object": "balance"},
    ],
)
def test_events_of_other_shops_on_the_account_are_ignored(server, deliver, subject):
    server.spoil("create_session", "busy")
    buy()  # a payment with no reference yet
    deliver({"object": "event", "type": "any", "data": {"object": subject}})
    assert server.requests == ["create_session"]


@pytest.mark.parametrize(
    "send",
    [
        lambda event: signed(event, "whsec_another"),
        lambda event: signed(event, age=600),
        lambda event: (signed(event)[0] + " ", signed(event)[1]),
        lambda event: (signed(event)[0], ""),
        lambda event: (signed(event)[0], "t=now,v1=é"),
        lambda event: (signed(event)[0], "t=1,v1=é"),
        lambda event: (b"\xff", signed(event)[1]),
        lambda event: signed(event | {"object": "v2.core.event"}),
    ],
)
def test_an_event_without_a_good_signature_is_refused(account, post_event, send):
    account.pay(buy()[1].action_url)
    before = Job.objects.count()
    response = post_event(*send(account.events[-1]))
    assert response.status_code == 400
    assert "bad_signature" in response.text
    assert Job.objects.count() == before


def test_with_no_webhook_secret_no_event_is_taken_and_payments_still_settle(
    settings, account, post_event, wait
):
    settings.STRIPE_WEBHOOK_SECRET = ""
    account.pay(buy()[1].action_url)
    assert post_event(*signed(account.events[-1], "")).status_code == 400
    wait(minutes=2)
    assert Payment.objects.get().status == "succeeded"


def test_a_webhook_is_acted_on_even_if_stripe_is_then_down(server, account, paid, deliver, wait):
    order, payment = paid()
    account.create_refund({"payment_intent": payment.reference, "amount": 1000})
    server.spoil("list_refunds", "err")
    deliver(account.events[-1])
    wait(minutes=1)
    assert fresh(order).held == 4000


@pytest.mark.parametrize("name", ["deposit", "paypal"])
def test_only_a_gateway_with_webhooks_has_an_address(client, name):
    assert client.post(f"/api/v1/webhooks/{name}/").status_code == 404


def test_the_clerk_is_not_given_the_webhook(client):
    paths = client.get("/api/schema/", headers={"Accept": "application/json"}).json()["paths"]
    assert paths["/api/v1/webhooks/{gateway}/"]["post"]["x-agent"] == {"effect": "hidden"}
