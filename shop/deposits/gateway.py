"""The deposit as a way to pay, so that orders treat it as they treat any other."""

from django.utils.translation import gettext as _

from shop.deposits import services
from shop.deposits.models import Entry
from shop.payments.gateways import Gateway, Kind, Outcome
from shop.payments.models import Payment, Refund, Status


class DepositGateway(Gateway):
    name = "deposit"
    kind = Kind.DEPOSIT

    @property
    def label(self) -> str:
        return _("Deposit")

    def charge(self, payment: Payment) -> Outcome:
        note = payment.description
        services.post(_owner(payment), -payment.amount, Entry.Kind.PURCHASE, note, payment=payment)
        return Outcome(Status.SUCCEEDED)

    def refund(self, refund: Refund) -> Outcome:
        note = refund.payment.description
        services.post(_owner(refund.payment), refund.amount, Entry.Kind.REFUND, note, refund=refund)
        return Outcome(Status.SUCCEEDED)


def _owner(payment: Payment) -> int:
    if payment.customer_id is None:
        raise ValueError("A guest has no deposit.")
    return payment.customer_id
