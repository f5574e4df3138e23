from datetime import datetime, timedelta

import pytest
import stripe as sdk
from django.db import connections
from django.utils import timezone
from rest_framework.test import APIClient

from shop.jobs import services as jobs
from shop.jobs.models import Job
from shop.operations import audit
from tests.shop import factories
from tests.shop.payments.trade import buy, fresh
from tests.stripe_server import SECRET_KEY, WEBHOOK_SECRET, StripeServer, signed


@pytest.fixture
def wait(monkeypatch):
    """Lets time pass, for the shop and for Stripe. Each task runs when it is due."""
    ahead = timedelta()

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + ahead

    def pass_time(**span):
        nonlocal ahead
        end = timezone.now() + timedelta(**span)
        while work := Job.objects.filter(due__lte=max(end, timezone.now())).order_by("due"):
            ahead += max(work[0].due - timezone.now(), timedelta())
            jobs.sweep()
        ahead += max(end - timezone.now(), timedelta())

    monkeypatch.setattr(timezone, "datetime", Later)
    return pass_time


@pytest.fixture(autouse=True)
def server(settings, transactional_db, wait, monkeypatch):
    """Stripe. Every test ends with the books in order, and no call made inside a transaction."""
    monkeypatch.setattr(sdk.HTTPClient, "INITIAL_DELAY", 0)
    connection, in_transaction = connections["default"], []
    with StripeServer(lambda: timezone.now().timestamp()) as server:
        server.on_request = lambda: in_transaction.append(connection.in_atomic_block)
        settings.STRIPE_API_BASE = server.origin
        settings.STRIPE_SECRET_KEY = SECRET_KEY
        settings.STRIPE_WEBHOOK_SECRET = WEBHOOK_SECRET
        settings.SHOP_GATEWAYS = [*settings.SHOP_GATEWAYS[:2], "shop.payments.stripe.StripeGateway"]
        factories.owner()
        yield server
    assert not any(in_transaction)
    assert audit.faults() == []


@pytest.fixture
def account(server):
    return server.account


@pytest.fixture
def post_event():
    client = APIClient(enforce_csrf_checks=True)

    def post(body, signature):
        return client.post(
            "/api/v1/webhooks/stripe/",
            body,
            content_type="application/json",
            headers={"Stripe-Signature": signature},
        )

    return post


@pytest.fixture
def deliver(account, post_event, wait):
    """Sends webhooks, by default all so far, and lets the shop act on each."""

    def send(*events):
        for event in events or list(account.events):
            assert post_event(*signed(event)).status_code == 204
            wait()

    return send


@pytest.fixture
def paid(account, deliver):
    """Makes an order that was paid on Stripe's page."""

    def make(*args, **choices):
        order, payment = buy(*args, **choices)
        account.pay(payment.action_url)
        deliver(account.events[-1])
        assert fresh(order).status == "confirmed"
        return order, fresh(payment)

    return make


@pytest.fixture
def cardholder(account):
    """Makes a customer with a saved card, whose bank does as it is named."""

    def make(bank="ok"):
        user = factories.customer(deposit="0")
        reference = f"cus_known/{account.card(bank, 'cus_known')['id']}"
        user.saved_methods.create(gateway="stripe", reference=reference, label="Visa 4242")
        return user

    return make


@pytest.fixture
def settled():
    """Says whether all work is done, apart from the standing watch over refunds."""
    return lambda: not Job.objects.exclude(task__endswith=".watch").exists()


@pytest.fixture
def meanwhile():
    """Wraps a step for Stripe's thread, to happen while the shop waits for a reply."""

    def wrap(step):
        def run():
            try:
                step()
            finally:
                connections.close_all()

        return run

    return wrap
