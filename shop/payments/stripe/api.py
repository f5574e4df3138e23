"""The SDK's client, and what its errors mean."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

import stripe
from django.conf import settings
from django.utils.translation import gettext as _
from stripe._v1_services import V1Services

from shop.accounts import staff
from shop.core.rates import RateLimit
from shop.payments.gateways import Outcome
from shop.payments.models import Payment, Status

logger = logging.getLogger(__name__)

NAME = "stripe"
#: Seconds to connect and to wait for a reply. A buyer waits on the first call, and on one retry.
TIMEOUT = (3.0, 8.0)
#: The names in Stripe's metadata under which an object carries the key of our row.
PAYMENT_KEY, REFUND_KEY = "shopclerk_payment", "shopclerk_refund"
#: Stripe did not do what was asked, and would not on a retry. Any other error settles nothing.
REFUSALS = (stripe.InvalidRequestError, stripe.CardError, stripe.PermissionError)
#: The key is wrong, or lacks a permission.
DENIALS = (stripe.AuthenticationError, stripe.PermissionError)
NOTICES = RateLimit("stripe-refusals", 3)
KEY_NOTICES = RateLimit("stripe-denials", 1, timedelta(days=1))

stripe.enable_telemetry = False


def v1() -> V1Services:
    return _client(settings.STRIPE_SECRET_KEY, settings.STRIPE_API_BASE, TIMEOUT).v1


def refused(payment: Payment, error: stripe.StripeError) -> Outcome:
    """A payment that Stripe will not take. Staff get its reason, which may name their set-up."""
    if error.code == "amount_too_small":
        failure = _("That is too little to pay by card. Pay another way.")
    elif error.code == "amount_too_large":
        failure = _("That is too much to pay by card. Pay another way.")
    elif payment.method and getattr(error, "param", None) in ("customer", "payment_method"):
        failure = _("This saved card can no longer be used. Remove it, and pay another way.")
    else:
        failure = _("Card payments are not working just now. Pay another way, or try later.")
        logger.error("Stripe refused payment %s: %s", payment.pk, error)
        if NOTICES.allows(""):
            staff.notify(_("Stripe refused a payment"), f"{payment.description}: {error}")
    return Outcome(Status.FAILED, failure=failure, too_small=error.code == "amount_too_small")


@contextmanager
def reporting_denial(consequence: str) -> Iterator[None]:
    """Tell staff, once a day, what the shop cannot do with its key."""
    try:
        yield
    except DENIALS as error:
        if KEY_NOTICES.allows(consequence):
            staff.notify(_("Stripe refuses the shop's key"), f"{consequence}\n\n{error}")
        raise


@cache
def _client(key: str, address: str, timeout: tuple[float, float]) -> stripe.StripeClient:
    return stripe.StripeClient(
        key,
        base_addresses={"api": address},
        http_client=stripe.RequestsClient(timeout=timeout),
        max_network_retries=1,
    )
