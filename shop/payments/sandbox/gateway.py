"""A card gateway with no bank behind it, and the functions that play the customer and the bank."""

from uuid import uuid4

from django.urls import reverse
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.site_url import absolute_url
from shop.payments import charges, refunds
from shop.payments.gateways import Gateway, Kind, Outcome
from shop.payments.models import Payment, Refund, SavedMethod, Status

#: A saved method whose reference starts with this is always declined.
DECLINES = "declines"


class SandboxGateway(Gateway):
    name = "sandbox"
    kind = Kind.CARD
    pays_out = True

    @property
    def label(self) -> str:
        return _("Play-money card")

    def prepare(self, payment: Payment) -> Outcome:
        page = "" if payment.method else absolute_url(reverse("sandbox", args=[payment.key]))
        return Outcome(Status.PENDING, payment.key.hex, action_url=page)

    def charge(self, payment: Payment) -> Outcome:
        if payment.method is None:
            return Outcome(Status.PENDING)
        if payment.method.reference.startswith(DECLINES):
            return _declined(payment)
        return Outcome(Status.SUCCEEDED, payment.key.hex)

    def refund(self, refund: Refund) -> Outcome:
        return Outcome(Status.SUCCEEDED, refund.key.hex)


def save_method(user: User, label: str = "", *, declines: bool = False) -> SavedMethod:
    """Give a customer a saved method that always pays or, with `declines`, never does."""
    return user.saved_methods.create(
        gateway=SandboxGateway.name,
        reference=f"{DECLINES if declines else 'pays'}-{uuid4().hex}",
        label=label or SandboxGateway().label,
    )


def pay(payment: Payment) -> None:
    """Complete a payment on the hosted page: in time, or after the shop has given up on it."""
    _require_play_money(payment)
    # One card for each customer, however often they save it.
    charges.record(payment, Outcome(Status.SUCCEEDED, payment.key.hex, saved_reference="pays"))


def decline(payment: Payment) -> None:
    """Have the bank decline a payment on the hosted page."""
    _require_play_money(payment)
    charges.record(payment, _declined(payment))


def turn_down(refund: Refund) -> None:
    """Have the bank turn down a refund, even one that had succeeded."""
    _require_play_money(refund)
    refunds.record(refund, Outcome(Status.FAILED, failure=_("The card's account is closed.")))


def _declined(payment: Payment) -> Outcome:
    failure = _("The card was declined. Pay another way.")
    return Outcome(Status.FAILED, payment.key.hex, failure=failure)


def _require_play_money(row: Payment | Refund) -> None:
    if row.gateway != SandboxGateway.name:
        raise ValueError(f"{row} went through {row.gateway}, not through the sandbox.")
