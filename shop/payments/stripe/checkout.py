"""Paying on Stripe's own page, by a Checkout Session.

It names no payment methods, so Stripe offers those that the owner turned on in its dashboard.
"""

from contextlib import suppress
from datetime import timedelta

import stripe
from django.utils import timezone
from django.utils.translation import gettext as _
from stripe.params.checkout import SessionCreateParams

from shop.payments.gateways import Outcome
from shop.payments.models import Payment, Status
from shop.payments.stripe import amounts, api, intents, methods

#: Stripe allows 30 minutes to 24 hours, by its own clock. A shorter window is kept by `cancel`.
SHORTEST, LONGEST = timedelta(minutes=35), timedelta(hours=23, minutes=55)


def create(payment: Payment) -> Outcome:
    metadata = {api.PAYMENT_KEY: str(payment.key)}
    request: SessionCreateParams = {
        "mode": "payment",
        "line_items": [
            {
                "quantity": 1,
                "price_data": {
                    "currency": amounts.currency(),
                    "unit_amount": amounts.to_stripe(payment.amount),
                    "product_data": {"name": payment.description},
                },
            }
        ],
        # Some accounts have it on by default. It makes Stripe the seller.
        "managed_payments": {"enabled": False},
        # The customer has agreed to an amount in the shop's currency.
        "adaptive_pricing": {"enabled": False},
        "customer_email": payment.email,
        "success_url": payment.return_url,
        "cancel_url": payment.return_url,
        "expires_at": int(max(payment.expires, timezone.now() + SHORTEST).timestamp()),
        "metadata": metadata,
        "payment_intent_data": {"description": payment.description, "metadata": metadata},
    }
    if payment.save_method:
        request["customer_creation"] = "always"
        # Asked of the whole payment, it would hide every method that cannot be kept.
        request["payment_method_options"] = {"card": {"setup_future_usage": "off_session"}}
    return _outcome(payment, api.v1().checkout.sessions.create(request))


def look(payment: Payment) -> Outcome:
    session = api.v1().checkout.sessions.retrieve(
        payment.reference, {"expand": ["payment_intent.payment_method"]}
    )
    return _outcome(payment, session)


def cancel(payment: Payment) -> Outcome:
    # Refused unless it is still open, and the look then says how it ended.
    with suppress(*api.REFUSALS):
        return _outcome(payment, api.v1().checkout.sessions.expire(payment.reference))
    return look(payment)


def _outcome(payment: Payment, session: stripe.checkout.Session) -> Outcome:
    if session.status == "expired":
        return Outcome(Status.CANCELLED)
    if session.status == "complete" and isinstance(session.payment_intent, stripe.PaymentIntent):
        return _completed(payment, session.payment_intent)
    # A decline leaves the page open, where the customer can try another card.
    return Outcome(Status.PENDING, session.id, action_url=session.url or "")


def _completed(payment: Payment, intent: stripe.PaymentIntent) -> Outcome:
    """The customer has left the page. Only the intent tells a late failure from a wait."""
    if intent.status in ("succeeded", "canceled"):
        return intents.outcome(payment, intent)
    if intent.status == "requires_payment_method":
        return Outcome(Status.FAILED, failure=_("The money did not arrive."))
    label, link = methods.label(intent.payment_method), methods.instructions(intent)
    if intent.status == "requires_action" and not link:
        link = payment.return_url  # it still waits for the customer, and so must have a deadline
    return Outcome(Status.PENDING, action_url=link, label=label, clearing=True)
