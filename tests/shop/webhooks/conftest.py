import pytest

from shop.jobs import background
from shop.jobs import services as jobs
from shop.webhooks import sending
from shop.webhooks.models import EventType, Webhook
from tests.webhook_receiver import Receiver


@pytest.fixture
def receiver(settings):
    settings.SHOP_WEBHOOK_NETWORKS = ["127.0.0.1/32"]
    with Receiver() as server:
        yield server


@pytest.fixture
def threadless(db, monkeypatch):
    """Sends in the test's own thread and transaction."""
    start = background.start

    def at_once(name, work):
        return work() if name.startswith("webhook-") else start(name, work)

    monkeypatch.setattr(background, "start", at_once)
    monkeypatch.setattr(sending, "close_old_connections", lambda: None)
    monkeypatch.setattr(sending, "PAUSE_SECONDS", 0)


@pytest.fixture
def webhook(threadless, receiver):
    return Webhook.objects.create(name="Warehouse", url=receiver.url, events=EventType.values)


@pytest.fixture
def heard(webhook, receiver):
    """The messages that have come since it was last called, each verified."""

    def messages(*kinds):
        while jobs.sweep():
            pass
        found = [each.verified(webhook.secret) for each in receiver.received]
        receiver.received.clear()
        return [each for each in found if each["type"].startswith(kinds or "")]

    return messages
