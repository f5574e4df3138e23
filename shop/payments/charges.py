"""Taking money. No remote gateway is called inside a transaction."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core import due
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.payments import gateways, purposes
from shop.payments.gateways import Kind, Outcome
from shop.payments.models import Payment, SavedMethod, Status
from shop.payments.sources import Source
from shop.payments.transfer import TransferGateway

FASTEST_POLL, SLOWEST_POLL = timedelta(minutes=1), timedelta(hours=1)


@dataclass(frozen=True)
class Claim:
    """What a payment is for, and who owes it."""

    purpose: str
    subject: int
    customer_id: int | None
    email: str
    description: str
    return_path: str


def start(claim: Claim, source: Source, amount: Money, *, replaces: bool = False) -> Payment:
    """Begin a payment, holding the subject's lock.

    One from the deposit has succeeded on return. Any other is pending, and the purpose's handler
    hears of its outcome.
    """
    gateway = source.gateway
    gateway.check(amount)
    payment = Payment.objects.create(
        **asdict(claim),
        gateway=gateway.name,
        method=source.method,
        label=source.label,
        amount=amount,
        status=Status.SUCCEEDED if gateway.kind == Kind.DEPOSIT else Status.PENDING,
        replaces=replaces,
        save_method=source.save,
        expires=timezone.now() + gateway.window,
    )
    match gateway.kind:
        case Kind.DEPOSIT:
            gateway.charge(payment)
        case Kind.CARD:
            due.run_on_commit(settle, payment.pk)
        case Kind.BANK_TRANSFER:
            due.schedule(settle, payment.pk, at=payment.expires)
    return payment


def of(purpose: str, subject: int) -> QuerySet[Payment]:
    return Payment.objects.filter(purpose=purpose, subject=subject)


def abandon(payments: QuerySet[Payment]) -> None:
    """Stop waiting for those that are pending. One that succeeds all the same is still recorded."""
    for payment in payments.filter(status=Status.PENDING):
        payments.filter(pk=payment.pk).update(status=Status.CANCELLED, action_url="")
        due.schedule(settle, payment.pk)


def settle(pk: int) -> datetime | None:
    """Ask the gateway where a payment stands, and record it. Repeats until that is final."""
    payment = Payment.objects.get(pk=pk)
    if payment.status == Status.SUCCEEDED:
        return None
    gateway = gateways.named(payment.gateway)
    if _is_wanted(payment) and not payment.reference:
        record(payment, gateway.prepare(payment))
        if payment.action_url:
            return _next_poll(payment)
    outcome = gateway.charge(payment) if _is_wanted(payment) else gateway.cancel(payment)
    record(payment, outcome)
    return _next_poll(payment) if outcome.status == Status.PENDING else None


def refresh(payment: Payment) -> None:
    """Record any news of a payment, without starting or stopping it."""
    if payment.status != Status.SUCCEEDED:
        record(payment, gateways.named(payment.gateway).look(payment))


@transaction.atomic
def record(payment: Payment, outcome: Outcome, by: User | None = None) -> None:
    """Apply an outcome. Success is final and outranks all else, so news can come in any order."""
    purpose = purposes.registry[payment.purpose]
    purpose.lock(payment.subject)
    payment.refresh_from_db()
    before = payment.status
    # Two runs can each prepare the payment. The second one's link is never shown.
    is_spare = payment.reference and outcome.reference not in ("", payment.reference)
    if before == Status.SUCCEEDED or (is_spare and outcome.status != Status.SUCCEEDED):
        return
    if before == Status.PENDING or outcome.status == Status.SUCCEEDED:
        payment.status = outcome.status
        payment.failure = outcome.failure[:255]
    payment.reference = outcome.reference or payment.reference
    payment.label = outcome.label or payment.label
    payment.recorded_by = by
    link = outcome.action_url or payment.action_url
    payment.action_url = link if payment.status == Status.PENDING else ""
    if outcome.saved_reference and payment.save_method and payment.customer_id:
        payment.method, _new = SavedMethod.objects.update_or_create(
            user_id=payment.customer_id,
            gateway=payment.gateway,
            reference=outcome.saved_reference,
            defaults={"label": payment.label, "is_active": True},
        )
    payment.save()
    if payment.status != before and payment.status != Status.CANCELLED:
        purpose.settled(payment)


def mark_received(payment: Payment, by: User) -> None:
    """Record that a bank transfer has arrived, in time or late."""
    if payment.gateway != TransferGateway.name:
        raise ShopError("not_a_transfer", _("Only a bank transfer is marked as paid by hand."))
    record(payment, Outcome(Status.SUCCEEDED), by)


def _is_wanted(payment: Payment) -> bool:
    return payment.status == Status.PENDING and timezone.now() < payment.expires


def _next_poll(payment: Payment) -> datetime:
    """Less often as the payment ages, since gateways ration reads, and again as it expires."""
    now = timezone.now()
    at = now + min(max((now - payment.created) / 4, FASTEST_POLL), SLOWEST_POLL)
    return min(at, payment.expires) if now < payment.expires else at
