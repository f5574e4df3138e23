"""What an order does when news of its money comes in, or its guest signs in."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper, guest_signed_in
from shop.orders import access, changes, documents, funds
from shop.orders.changes import Actor, changing
from shop.payments import purposes
from shop.payments.models import Payment, Refund, Status, Transfer


def payment_settled(payment: Payment) -> None:
    with changing(payment.subject, _actor(payment)) as change:
        if payment.status == Status.SUCCEEDED:
            funds.note_paid(change, payment)
            change.subject = _("Payment received")
            if change.order.is_closed:
                change.note(_("It came after the order was closed, so it goes back."))
            funds.absorb(change, payment)
        else:
            failed = _("Payment of %(amount)s failed: %(how)s.") % funds.money_and_method(payment)
            change.note(f"{failed} {payment.failure}".strip(), _("Payment failed"))


def refund_settled(refund: Refund) -> None:
    with changing(refund.payment.subject, _actor(refund)) as change:
        names = funds.money_and_method(refund)
        if refund.status != Status.SUCCEEDED:
            step = _(
                "The refund of %(amount)s to %(how)s failed. We will send it by bank transfer."
            )
            change.note(step % names, _("Your refund"))
        else:
            # One that a gateway sends goes at once, and the customer has just been told of it.
            subject = _("Refund sent") if refund.recorded_by else ""
            change.note(_("The refund of %(amount)s was sent to: %(how)s.") % names, subject)


def refunded_outside(refund: Refund) -> None:
    with changing(refund.payment.subject, Actor.staff(None)) as change:
        names = funds.money_and_method(refund)
        change.note(_("Refund of %(amount)s to: %(how)s.") % names, _("Refund"))
        if change.order.status != change.order.Status.UNPAID:
            documents.credit(change.order, _("Refund"), {}, goodwill=refund.amount)
        funds.balance(change)


@receiver(guest_signed_in)
def keep_guest_orders(guest: Shopper, customer: Shopper, **_kwargs: Any) -> None:
    access.hand_over(guest, customer)


def _actor(row: Transfer) -> Actor:
    return Actor.staff(row.recorded_by) if row.recorded_by else Actor()


purposes.registry[funds.PURPOSE] = purposes.Purpose(
    changes.lock, payment_settled, refunded_outside, refund_settled
)
