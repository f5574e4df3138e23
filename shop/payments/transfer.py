"""Bank transfers. Staff say when one has arrived, and when a refund has been sent."""

from datetime import timedelta

from django.conf import settings
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.models import Shop
from shop.payments.gateways import Gateway, Kind, Outcome
from shop.payments.models import BANK_TRANSFER, Payment, Refund, Status


class TransferGateway(Gateway):
    name = BANK_TRANSFER
    kind = Kind.BANK_TRANSFER

    @property
    def label(self) -> str:
        return _("Bank transfer")

    @property
    def window(self) -> timedelta:
        window: timedelta = settings.SHOP_TRANSFER_WINDOW
        return window

    def is_offered(self) -> bool:
        return bool(Shop.current().bank_details)

    def charge(self, payment: Payment) -> Outcome:
        return Outcome(Status.PENDING)

    def refund(self, refund: Refund) -> Outcome:
        return Outcome(Status.PENDING)


def instructions(payment: Payment) -> str:
    """How to pay a transfer that is still awaited. Empty for any other payment."""
    if payment.gateway != TransferGateway.name or payment.status != Status.PENDING:
        return ""
    return _("Transfer %(amount)s with the reference “%(reference)s” to:\n%(account)s") % {
        "amount": money.display(payment.amount),
        "reference": payment.description,
        "account": Shop.current().bank_details,
    }
