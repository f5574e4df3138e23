"""Stripe's webhooks. An event says only which payment to look at, so none can mislead."""

from uuid import UUID

import stripe
from django.conf import settings
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.jobs import services as jobs
from shop.payments import charges
from shop.payments.models import Payment, Status
from shop.payments.stripe import api, chargebacks, repayments


def hear(body: bytes, signature: str) -> None:
    try:
        # The SDK refuses every signature while the secret is empty. One that is not ASCII
        # raises TypeError.
        event = stripe.Webhook.construct_event(body, signature, settings.STRIPE_WEBHOOK_SECRET)
    except (stripe.SignatureVerificationError, ValueError, TypeError):
        raise Invalid(
            "bad_signature", _("That is not a snapshot event signed with STRIPE_WEBHOOK_SECRET.")
        ) from None
    if payment := _payment_of(event.data.object):
        about_dispute = event.type.startswith("charge.dispute.")
        jobs.schedule(look_at_disputes if about_dispute else look_again, payment.pk)


def look_again(pk: int) -> None:
    payment = Payment.objects.get(pk=pk)
    charges.refresh(payment)
    if payment.status == Status.SUCCEEDED:
        repayments.reconcile(payment)


def look_at_disputes(pk: int) -> None:
    look_again(pk)
    with api.reporting_denial(str(chargebacks.UNSEEN)):
        chargebacks.reconcile(Payment.objects.get(pk=pk))


def _payment_of(subject: object) -> Payment | None:
    """None for the events of another shop on the same account."""
    ours = Payment.objects.filter(gateway=api.NAME)
    try:
        key = UUID(getattr(getattr(subject, "metadata", None), api.PAYMENT_KEY, ""))
    except ValueError:
        intent = getattr(subject, "payment_intent", None)
        return ours.filter(reference=intent).first() if intent else None
    return ours.filter(key=key).first()
