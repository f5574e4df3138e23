"""Paying on Stripe's own page, by a Checkout Session."""

from contextlib import suppress
from datetime import timedelta

import stripe
from django.utils import timezone
from stripe.params.checkout import SessionCreateParams

from shop.payments.gateways import Outcome
from shop.payments.models import Payment, Status
from shop.payments.stripe import amounts, api, intents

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
        # Bank debits take days to clear, which is longer than an order holds its stock.
        "allowed_payment_method_types": ["card"],
        # Some accounts have it on by default. It makes Stripe the seller, and refuses the above.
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
        request["payment_intent_data"]["setup_future_usage"] = "off_session"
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
        return intents.outcome(payment, session.payment_intent)
    # A decline leaves the page open, where the customer can try another card.
    return Outcome(Status.PENDING, session.id, action_url=session.url or "")
