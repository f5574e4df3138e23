"""Retries, rests and switching off."""

import threading
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone
from django.utils.http import http_date
from hypothesis import given
from hypothesis import strategies as st
from standardwebhooks import WebhookVerificationError

from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.webhooks import outcomes, sending, services
from shop.webhooks.models import Delivery, Webhook
from tests.operations.processes import eventually
from tests.shop import factories as make
from tests.webhook_receiver import Receiver


def subjects(outbox):
    return [each.subject.partition(": ")[2] for each in outbox if "webhook" in each.subject]


@pytest.fixture
def until_due(later):
    def wait():
        due = Job.objects.get(task__contains="webhooks").due
        later(seconds=max(0, (due - timezone.now()).total_seconds()))

    return wait


def test_a_retry_has_the_same_id_and_body_and_is_signed_anew(webhook, receiver, later):
    receiver.answer(500, b"Busy\0\xff" + b"x" * 5000)
    services.send_test(webhook)
    later()
    failed = Delivery.objects.get()
    assert (failed.status, failed.reply_status) == ("pending", 500)
    assert failed.reply.startswith("Busy") and len(failed.reply) <= sending.REPLY_BYTES

    receiver.answer(204)
    later(hours=1)
    first, second = receiver.received
    assert (first.body, first.headers["webhook-id"]) == (second.body, second.headers["webhook-id"])
    assert second.verified(webhook.secret)["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError, match="too old"):
        first.verified(webhook.secret)
    later()
    assert Delivery.objects.get().status == "delivered" and not Job.objects.exists()
    assert Webhook.objects.get().failing_since is None


def test_a_dead_receiver_is_switched_off_after_days_and_then_gets_what_it_missed(
    webhook, receiver, later, until_due, mailoutbox
):
    make.owner()
    receiver.answer(503)
    services.send_test(webhook)
    while Job.objects.filter(task__contains="webhooks").exists():
        until_due()
    times = [int(each.headers["webhook-timestamp"]) for each in receiver.received]
    waits = [second - first for first, second in pairwise(times)]
    for wait, meant in zip(waits, outcomes.RETRIES, strict=True):
        assert meant - 1 <= wait <= meant * 1.1 + 5
    assert subjects(mailoutbox) == ["The webhook “Warehouse” is switched off"]

    receiver.received.clear(), receiver.answer(200)
    make.variant(in_stock=None)
    later(days=2)
    assert receiver.received == []
    services.switch_on(webhook, send_missed=True)
    later()
    got = [each.verified(webhook.secret)["type"] for each in receiver.received]
    assert got == ["webhook.test", "product.created"]


def test_one_message_that_always_fails_holds_up_no_other_and_is_reported(
    webhook, receiver, later, mailoutbox
):
    make.owner()
    receiver.answer(400)
    services.send_test(webhook)
    later()
    receiver.answer(200)
    Delivery.objects.update(tries=len(outcomes.RETRIES), due=timezone.now() + timedelta(hours=1))
    services.send_test(webhook)
    later()
    receiver.answer(400)
    later(hours=1)

    assert [each.status for each in Delivery.objects.order_by("pk")] == ["failed", "delivered"]
    assert Webhook.objects.get().is_on
    assert subjects(mailoutbox) == ["A message to the webhook “Warehouse” was not delivered"]


def test_410_switches_it_off_at_once(webhook, receiver, later, mailoutbox):
    make.owner()
    receiver.answer(410)
    make.variant()
    later(), later(days=1)

    assert len(receiver.received) == 1 and not Webhook.objects.get().is_on
    [notice] = mailoutbox
    assert "410 Gone" in notice.body and f"/webhook/{webhook.pk}/" in notice.body


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_all_of_a_receivers_messages(webhook, receiver, later, as_date):
    asked = http_date(timezone.now().timestamp() + 600) if as_date else "600"
    receiver.answer(429, Retry_After=asked)
    make.variant()
    later(seconds=1), later(minutes=9)
    assert len(receiver.received) == 1

    receiver.answer(200)
    later(minutes=2)
    assert {each.status for each in Delivery.objects.all()} == {"delivered"}


@given(
    st.text("0123456789-.e² ")
    | st.builds(
        "Mon, {:02} Jan {:04} 10:00:00 GMT".format, st.integers(0, 99), st.integers(0, 9999)
    )
)
def test_no_retry_after_stops_a_webhook_for_long(header):
    asked = outcomes.Outcome(429, "", 1, header).seconds_asked(timezone.now())
    assert asked <= outcomes.LONGEST_RETRY_AFTER_SECONDS


def test_a_redirect_is_a_failure_and_is_not_followed(webhook, receiver, later):
    receiver.answer(307, Location=f"{receiver.url}/elsewhere")
    services.send_test(webhook)
    later()

    assert [each.path for each in receiver.received] == ["/hook"]
    assert Delivery.objects.values_list("status", "reply_status").get() == ("pending", 307)


def test_a_private_address_is_not_called_unless_its_network_is_listed(
    webhook, receiver, later, settings
):
    settings.SHOP_WEBHOOK_NETWORKS = []
    services.send_test(webhook)
    later()

    assert receiver.received == [] and "public address" in Delivery.objects.get().reply


def test_the_old_secret_signs_too_for_a_day(webhook, receiver, later):
    services.replace_secret(webhook)
    old, new = webhook.secret, Webhook.objects.get().secret
    services.send_test(webhook)
    later()
    assert old != new and receiver.received[0].verified(old) == receiver.received[0].verified(new)

    services.send_test(webhook)
    later(days=1)
    assert receiver.received[1].verified(new)
    with pytest.raises(WebhookVerificationError, match="No matching"):
        receiver.received[1].verified(old)


def test_the_log_is_pruned_but_for_what_is_being_sent_again(webhook, later):
    for _ in range(2):
        services.send_test(webhook)
    later(), later(days=31)
    again = Delivery.objects.earliest("pk")
    services.resend(webhook, Delivery.objects.filter(pk=again.pk))
    services.send_test(webhook)
    recent = Delivery.objects.latest("pk")

    services.forget_old()

    assert set(Delivery.objects.all()) == {again, recent}


@pytest.mark.postgres
def test_a_receiver_that_hangs_holds_up_no_sale_email_or_other_receiver(
    transactional_db, receiver, mailoutbox
):
    with Receiver() as hanging:
        hanging.answering.clear()
        for each in (hanging, receiver):
            Webhook.objects.create(url=each.url, events=["order.placed"])
        mug, buyer = make.variant(), make.customer()
        for count in (1, 2):
            make.order(buyer, {mug: 1})
            eventually(lambda: jobs.sweep() == 0 and len(receiver.received) == count)  # noqa: B023
            assert len(mailoutbox) == count
        eventually(lambda: hanging.received)
        assert len(hanging.received) == 1 and not Delivery.objects.earliest("pk").tries

        hanging.answering.set()
        for thread in threading.enumerate():
            if thread.name.startswith("webhook-"):
                thread.join()
    assert [each.status for each in Delivery.objects.all()] == ["delivered"] * 4
