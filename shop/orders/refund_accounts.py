"""The bank account to which an order's refunds by transfer go. It is kept only while needed."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.jobs import services as jobs
from shop.orders import changes, funds
from shop.orders.changes import Change
from shop.orders.models import Order
from shop.payments import refunds
from shop.payments.models import Status

#: How long a customer's bank account may outlast the need for it.
ACCOUNT_KEPT = timedelta(days=1)


def set_refund_account(change: Change, bank_account: str) -> None:
    """Say to which bank account the order's refunds by transfer are to go."""
    account = " ".join(bank_account.split())
    if sum(map(str.isdigit, account)) < 5:
        message = _("Give the holder's name, and the IBAN or the account's numbers.")
        raise Invalid("invalid", message, field="bank_account")
    payments = funds.payments_of(change.order)
    if refunds.unsent_transfers(payments).exists():
        change.limit_repeats()
        change.subject = _("Bank account for your refund")
    if not payments.exclude(refund_account="").exists():
        jobs.schedule(forget_refund_account, change.order.pk, at=timezone.now() + ACCOUNT_KEPT)
    refunds.set_account(payments, account)
    ending = "".join(filter(str.isdigit, account))[-4:]
    change.note(_("Refunds by bank transfer go to the account that ends in %s.") % ending)


@transaction.atomic
def forget_refund_account(order_id: int) -> datetime | None:
    """Erase the bank account once no refund waits for it, and no return may lead to one."""
    order = changes.lock(order_id)
    payments = funds.payments_of(order)
    if refunds.unsent_transfers(payments).exists() or order.lines.filter(returning__gt=0).exists():
        return timezone.now() + ACCOUNT_KEPT
    payments.update(refund_account="")
    return None


def may_refund_by_transfer(order: Order) -> bool:
    return (
        funds.payments_of(order)
        .filter(gateway=funds.BANK.gateway.name, status=Status.SUCCEEDED)
        .exists()
    )
