"""Paying with a saved card, by a PaymentIntent."""

from contextlib import suppress

import stripe
from django.utils.translation import gettext as _
from stripe.params import PaymentIntentConfirmParams

from shop.payments.gateways import Outcome
from shop.payments.models import Payment, SavedMethod, Status
from shop.payments.stripe import amounts, api, methods


def create(payment: Payment, method: SavedMethod) -> Outcome:
    customer, card = ids(method)
    intent = api.v1().payment_intents.create(
        {
            "amount": amounts.to_stripe(payment.amount),
            "currency": amounts.currency(),
            "customer": customer,
            "payment_method": card,
            "allowed_payment_method_types": ["card"],
            "description": payment.description,
            "metadata": {api.PAYMENT_KEY: str(payment.key)},
        }
    )
    return Outcome(Status.PENDING, intent.id)


def charge(payment: Payment, method: SavedMethod) -> Outcome:
    """Charge the card or, if the bank wants to see the customer, get a link for that."""
    intent = _retrieve(payment)
    try:
        if intent.status == "requires_confirmation":
            intent = _confirm(payment, {"off_session": True} if payment.off_session else {})
        if _needs_link(payment, intent):
            intent = _confirm(payment, {"payment_method": ids(method)[1]})
    except api.REFUSALS as error:
        # Only once it is cancelled is it certain that no earlier try will still go through.
        stopped = cancel(payment)
        return api.refused(payment, error) if stopped.status == Status.CANCELLED else stopped
    return outcome(payment, intent)


def look(payment: Payment) -> Outcome:
    return outcome(payment, _retrieve(payment))


def cancel(payment: Payment) -> Outcome:
    # Refused if it has ended or is processing, and the look then says which.
    with suppress(stripe.InvalidRequestError):
        return outcome(payment, api.v1().payment_intents.cancel(payment.reference))
    return look(payment)


def outcome(payment: Payment, intent: stripe.PaymentIntent) -> Outcome:
    if intent.status == "succeeded":
        return _paid(intent)
    if intent.status == "canceled":
        return Outcome(Status.CANCELLED)
    if intent.status == "requires_payment_method" and not _needs_link(payment, intent):
        return Outcome(Status.FAILED, failure=_why(intent))
    redirect = getattr(intent.next_action, "redirect_to_url", None)
    return Outcome(Status.PENDING, action_url=redirect.url if redirect else "")


def ids(method: SavedMethod) -> tuple[str, str]:
    """Stripe's ids of the Customer and of the PaymentMethod."""
    customer, card = method.reference.split("/")
    return customer, card


def _retrieve(payment: Payment) -> stripe.PaymentIntent:
    return api.v1().payment_intents.retrieve(payment.reference)


def _confirm(payment: Payment, how: PaymentIntentConfirmParams) -> stripe.PaymentIntent:
    try:
        return api.v1().payment_intents.confirm(
            payment.reference, {**how, "return_url": payment.return_url}
        )
    except stripe.CardError:
        intent = _retrieve(payment)
        if intent.status == "requires_confirmation":
            raise
        return intent


def _needs_link(payment: Payment, intent: stripe.PaymentIntent) -> bool:
    return (
        payment.off_session
        and intent.status == "requires_payment_method"
        and "authentication_required" in _codes(intent)
        and not payment.action_url
    )


def _paid(intent: stripe.PaymentIntent) -> Outcome:
    method = intent.payment_method
    if not isinstance(method, stripe.PaymentMethod):
        return Outcome(Status.SUCCEEDED, intent.id)
    is_kept = method.type == "card" and method.customer
    return Outcome(
        Status.SUCCEEDED,
        intent.id,
        label=methods.label(method),
        saved_reference=f"{method.customer}/{method.id}" if is_kept else "",
    )


def _why(intent: stripe.PaymentIntent) -> str:
    """Any other cause, such as a card reported stolen, is kept from the person who holds it."""
    codes = _codes(intent)
    if "insufficient_funds" in codes:
        return _("The card has too little money on it. Pay another way.")
    if "expired_card" in codes:
        return _("The card has expired. Pay another way.")
    if codes & {"authentication_required", "payment_intent_authentication_failure"}:
        return _("The bank could not confirm that it was you. Try again, or pay another way.")
    return _("The card was declined. Pay another way.")


def _codes(intent: stripe.PaymentIntent) -> set[str | None]:
    return {getattr(intent.last_payment_error, name, None) for name in ("code", "decline_code")}
