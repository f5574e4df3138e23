"""Giving money back. A refund counts from the moment it is promised."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.accounts.models import User
from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.jobs import services as jobs
from shop.payments import charges, gateways, purposes
from shop.payments.gateways import PREPAID, Kind, Outcome
from shop.payments.models import Dispute, Payment, Refund, Status
from shop.payments.sources import Source
from shop.payments.transfer import TransferGateway

POLL = timedelta(minutes=30)
STANDING = (Status.PENDING, Status.SUCCEEDED)

#: A payment, and how much of it the shop still holds.
Holding = tuple[Payment, Money]


def holdings(payments: QuerySet[Payment]) -> list[Holding]:
    """The payments of which something is left, oldest first."""
    back = Coalesce(Sum("refunds__amount", filter=Q(refunds__status__in=STANDING)), 0)
    rows = payments.filter(status=Status.SUCCEEDED).annotate(back=back).order_by("pk")
    return [(row, row.amount - row.back) for row in rows if row.amount > row.back]


def split(held: Sequence[Holding], amount: Money, to: Source | None = None) -> list[Refund]:
    """The refunds, not yet saved, that give back `amount` from these payments in turn.

    Each goes back the way it came, unless `to` names the deposit or a saved method. A
    disputed payment can only go back the way it came, or its bank could pay it out a second time.
    """
    refunds = []
    for payment, left in sorted(held, key=lambda each: not (to and to.made(each[0]))):
        if part := min(left, amount):
            amount -= part
            disputed = to and payment.disputes.filter(status__in=Dispute.UNDECIDED).exists()
            refunds.append(_route(payment, part, None if disputed else to))
    if amount:
        raise ShopError("over_refund", _("That is more than is left to refund. Choose less."))
    return refunds


def start(refund: Refund, *, warning: str = "") -> None:
    """Save a refund from `split` and send it on its way, holding the subject's lock.

    `warning` is for the staff who are to send a bank transfer.
    """
    instant = refund.gateway in PREPAID
    refund.status = Status.SUCCEEDED if instant else Status.PENDING
    refund.save()
    if instant:
        gateways.named(refund.gateway).refund(refund)
    else:
        _send(refund, warning)


def release(payment: Payment) -> None:
    """Send the refunds that waited for a dispute."""
    for refund in _unsent(payment):
        _send(refund)


def unsent_transfers(payments: QuerySet[Payment]) -> QuerySet[Refund]:
    """The refunds of these payments that staff have yet to send."""
    waiting = Refund.objects.filter(gateway=TransferGateway.name, status=Status.PENDING)
    return waiting.filter(payment__in=payments).select_related("payment")


def set_account(payments: QuerySet[Payment], account: str) -> None:
    """Say where refunds by transfer are to go, holding the subject's lock."""
    payments.update(refund_account=account)
    for refund in unsent_transfers(payments):
        _send(refund)


def settle(pk: int) -> datetime | None:
    """Ask the gateway where a refund stands, and record it. Repeats until that is final."""
    refund = Refund.objects.select_related("payment").get(pk=pk)
    if refund.status not in STANDING or refund.is_held:
        return None
    record(refund, gateways.named(refund.gateway).refund(refund))
    return timezone.now() + POLL if refund.status == Status.PENDING else None


@transaction.atomic
def record(refund: Refund, outcome: Outcome, by: User | None = None) -> None:
    """Apply an outcome. A bank can still turn down a refund that had succeeded."""
    _lock(refund.payment)
    refund.refresh_from_db()
    is_another = refund.reference and outcome.reference not in ("", refund.reference)
    if refund.status not in STANDING or is_another:
        return
    refund.reference = outcome.reference or refund.reference
    news = outcome.status not in (Status.PENDING, refund.status)
    if news:
        refund.status, refund.failure = outcome.status, outcome.failure[:255]
        refund.recorded_by = by
    refund.save()
    if refund.status not in STANDING:
        # The customer is still owed the money, so it falls to staff to send it.
        warning = _("The refund to %(how)s failed. %(why)s") % {
            "how": refund.label,
            "why": refund.failure,
        }
        start(_by_transfer(refund.payment, refund.amount), warning=warning)
    if news:
        purposes.registry[refund.payment.purpose].refund_settled(refund)


@transaction.atomic
def record_outside(
    payment: Payment, reference: str, amount: Money, dispute: Dispute | None = None
) -> None:
    """Take note of a refund that staff made in the gateway's own dashboard, or of a lost dispute.

    Either can take the place of refunds that the shop has promised and not yet sent: a dispute
    first of all, and staff's refund as far as it goes beyond the money that the shop still held.
    """
    _lock(payment)
    if payment.refunds.filter(reference=reference).exists():
        return
    held = sum(left for _payment, left in holdings(Payment.objects.filter(pk=payment.pk)))
    from_held = 0 if dispute else min(amount, held)
    rest = from_held + _stand_in(payment, reference, amount - from_held, dispute)
    twice = max(rest - held, 0)
    if taken := rest - twice:
        refund = _route(payment, taken, None)
        refund.reference, refund.status = reference, Status.SUCCEEDED
        refund.dispute = dispute
        refund.save()
        purposes.registry[payment.purpose].refunded_outside(refund)
    if twice:
        # Kept to show what happened, and so that staff hear of it once. It counts for nothing.
        spare = _route(payment, twice, None)
        spare.reference, spare.status, spare.dispute = reference, Status.CANCELLED, dispute
        spare.failure = _("Refunded at the gateway, after the shop had given it back another way.")
        spare.save()
        parts = [
            _("%(email)s got %(amount)s too much for %(what)s.") % charges.names(payment, twice),
            spare.failure,
        ]
        if recovered := purposes.registry[payment.purpose].recover(spare):
            parts.append(_("%s is taken out of their deposit again.") % money.display(recovered))
        staff.notify(_("A payment was refunded twice"), " ".join(parts))


@transaction.atomic
def mark_sent(refund: Refund, by: User) -> None:
    """Record that staff have sent a refund by bank transfer."""
    _lock(refund.payment)
    refund.refresh_from_db()
    if refund.status not in STANDING:
        raise ShopError("called_off", _("This refund was called off. Send nothing."))
    if refund.gateway != TransferGateway.name:
        raise ShopError("not_a_transfer", _("Only a bank transfer is marked as sent by hand."))
    if refund.is_held:
        raise ShopError("disputed", _("The payment is disputed. Send nothing until it is decided."))
    record(refund, Outcome(Status.SUCCEEDED), by)


def _send(refund: Refund, warning: str = "") -> None:
    if refund.is_held:
        return
    if refund.gateway == TransferGateway.name:
        task = _("Send %(amount)s to %(email)s for %(what)s, then mark the refund as sent.")
        parts = [task % charges.names(refund.payment, refund.amount), refund.remark, warning]
        staff.notify(_("A refund is waiting to be sent"), "\n\n".join(parts))
    else:
        jobs.run_on_commit(settle, refund.pk)


def _unsent(payment: Payment) -> list[Refund]:
    return list(payment.refunds.filter(status=Status.PENDING, reference=""))


def _stand_in(payment: Payment, reference: str, amount: Money, dispute: Dispute | None) -> Money:
    """Count an outside refund towards those that are unsent, and return what is left of it."""
    for promised in _unsent(payment):
        if not (part := min(amount, promised.amount)):
            break
        amount -= part
        if rest := promised.amount - part:
            start(_to(payment, rest, Source(gateways.named(promised.gateway), promised.method)))
        payment.refunds.filter(pk=promised.pk).update(
            amount=part,
            gateway=payment.gateway,
            method=payment.method_id,
            label=payment.label,
            dispute=dispute,
        )
        record(promised, Outcome(Status.SUCCEEDED, reference))
    return amount


def _route(payment: Payment, amount: Money, to: Source | None) -> Refund:
    # Whatever staff took by hand, such as cash, goes back by transfer, and must say so.
    by_hand = payment.gateway == TransferGateway.name
    if to is None and (by_hand or gateways.find(payment.gateway) is None):
        return _by_transfer(payment, amount)
    # What a gift card paid never becomes anything else.
    if to is None or to.made(payment) or payment.gateway == Kind.GIFT_CARD:
        return Refund(
            payment=payment,
            amount=amount,
            gateway=payment.gateway,
            method_id=payment.method_id,
            label=payment.label,
        )
    if to.gateway.kind == Kind.DEPOSIT or (to.method and to.gateway.pays_out):
        return _to(payment, amount, to)
    raise ShopError(
        "refund_route", _("Money can go back only the way it came, or to the deposit. Choose one.")
    )


def _to(payment: Payment, amount: Money, to: Source) -> Refund:
    return Refund(
        payment=payment, amount=amount, gateway=to.gateway.name, method=to.method, label=to.label
    )


def _by_transfer(payment: Payment, amount: Money) -> Refund:
    return _to(payment, amount, Source(TransferGateway()))


def _lock(payment: Payment) -> None:
    purposes.registry[payment.purpose].lock(payment.subject)
