"""Taking money. No remote gateway is called inside a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.accounts.models import User
from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.jobs import services as jobs
from shop.payments import gateways, purposes
from shop.payments.gateways import PREPAID, Denied, Kind, Outcome
from shop.payments.models import Payment, SavedMethod, Status
from shop.payments.sources import Source
from shop.payments.transfer import TransferGateway

FASTEST_POLL, SLOWEST_POLL = timedelta(minutes=1), timedelta(hours=1)
#: Staff are not troubled with an outage that is shorter.
OUTAGE = timedelta(minutes=15)
#: Instructions for a transfer to the gateway never expire. After this, only a webhook brings news.
ASKED_FOR = timedelta(days=60)


@dataclass(frozen=True)
class PaymentRequest:
    """What a payment is for, and who owes it."""

    purpose: str
    subject: int
    customer_id: int | None
    email: str
    description: str
    return_path: str
    off_session: bool = False


def start(
    request: PaymentRequest, source: Source, amount: Money, *, replaces: bool = False
) -> Payment:
    """Begin a payment, holding the subject's lock.

    One from the deposit or a gift card has succeeded on return. Any other is pending, and the
    purpose's handler hears of its outcome.
    """
    gateway = source.gateway
    gateway.check(amount)
    payment = Payment.objects.create(
        **asdict(request),
        gateway=gateway.name,
        method=source.method,
        label=source.label,
        reference=source.reference,
        amount=amount,
        status=Status.SUCCEEDED if gateway.kind in PREPAID else Status.PENDING,
        replaces=replaces,
        save_method=source.save,
        expires=timezone.now() + gateway.window,
    )
    match gateway.kind:
        case Kind.DEPOSIT | Kind.GIFT_CARD:
            gateway.charge(payment)
        case Kind.CARD:
            jobs.run_on_commit(settle, payment.pk)
        case Kind.BANK_TRANSFER:
            jobs.schedule(settle, payment.pk, at=payment.expires)
    return payment


def record_by_hand(request: PaymentRequest, amount: Money, label: str, by: User | None) -> Payment:
    """Money that staff took themselves, such as cash. Like a transfer, it goes back by hand."""
    return Payment.objects.create(
        **asdict(request),
        gateway=TransferGateway.name,
        label=label,
        amount=amount,
        status=Status.SUCCEEDED,
        recorded_by=by,
        expires=timezone.now(),
    )


def of(purpose: str, subject: int) -> QuerySet[Payment]:
    return Payment.objects.filter(purpose=purpose, subject=subject)


def abandon(payments: QuerySet[Payment]) -> None:
    """Stop waiting for those that are pending. One that succeeds all the same is still recorded."""
    for payment in payments.filter(status=Status.PENDING):
        payments.filter(pk=payment.pk).update(status=Status.CANCELLED, action_url="")
        jobs.schedule(settle, payment.pk)


def call_off(payments: list[Payment]) -> bool:
    """Stop these payments at their gateways, and say whether the fate of each is now known."""
    for payment in (each for each in payments if not (each.clearing and _is_wanted(each))):
        # Whatever a gateway raises leaves the payment in doubt, and its own job keeps asking.
        with suppress(Exception), _asking(payment):
            record(payment, gateways.named(payment.gateway).cancel(payment))
    return not unsettled(Payment.objects.filter(pk__in=[each.pk for each in payments])).exists()


def unsettled(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    """Those that can still be paid, or may have been."""
    return payments.filter(Q(status=Status.PENDING) | Q(in_doubt=True))


def clearing(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    return payments.filter(status=Status.PENDING, clearing=True)


def clearing_in_words(payment: Payment) -> str:
    """For the customer. Empty unless the payment is one that takes days."""
    if not payment.is_clearing:
        return ""
    if payment.action_url:
        words = _("Please follow the instructions to pay %(amount)s by %(how)s.")
    else:
        words = _(
            "Your payment of %(amount)s by %(how)s is on its way. It can take some days, and you "
            "need do nothing more."
        )
    return words % {"amount": money.display(payment.amount), "how": payment.label}


def settle(pk: int) -> datetime | None:
    """Ask the gateway where a payment stands, and record it. Repeats until that is final."""
    payment = Payment.objects.get(pk=pk)
    if payment.status == Status.SUCCEEDED:
        return None
    with _asking(payment):
        gateway = gateways.named(payment.gateway)
        if _is_wanted(payment) and not payment.reference:
            record(payment, gateway.prepare(payment))
            if payment.action_url:
                return _next_poll(payment)
        outcome = gateway.charge(payment) if _is_wanted(payment) else gateway.cancel(payment)
        record(payment, outcome)
    is_forgotten = payment.status != Status.PENDING and timezone.now() > payment.expires + ASKED_FOR
    return _next_poll(payment) if outcome.status == Status.PENDING and not is_forgotten else None


def refresh(payment: Payment) -> None:
    """Record any news of a payment, without starting or stopping it."""
    if payment.status != Status.SUCCEEDED:
        with _asking(payment):
            record(payment, gateways.named(payment.gateway).look(payment))


@transaction.atomic
def record(payment: Payment, outcome: Outcome, by: User | None = None) -> None:
    """Apply an outcome. Success is final and outranks all else, so news can come in any order."""
    purpose = purposes.registry[payment.purpose]
    purpose.lock(payment.subject)
    payment.refresh_from_db()
    before, told = payment.status, clearing_in_words(payment)
    # Two runs can each prepare the payment. The second one's link is never shown.
    is_spare = payment.reference and outcome.reference not in ("", payment.reference)
    if before == Status.SUCCEEDED or (is_spare and outcome.status != Status.SUCCEEDED):
        return
    if before == Status.PENDING or outcome.status == Status.SUCCEEDED:
        payment.status = outcome.status
        payment.failure, payment.too_small = outcome.failure[:255], outcome.too_small
    payment.in_doubt = False
    payment.reference = outcome.reference or payment.reference
    payment.label = outcome.label or payment.label
    payment.recorded_by = by
    payment.action_url = outcome.action_url or payment.action_url
    if outcome.clearing and payment.status == Status.PENDING:
        _await_clearing(payment, outcome)
    if payment.status != Status.PENDING:
        payment.action_url = ""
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
    elif clearing_in_words(payment) not in ("", told):
        purpose.clearing(payment)


@transaction.atomic
def mark_received(
    payment: Payment, by: User, amount: Money | None = None, *, revive: bool | None = None
) -> None:
    """Record that a bank transfer has arrived, in time or late, and by default in full.

    An order that has expired is revived if it can be, unless `revive` says otherwise.
    """
    if payment.gateway != TransferGateway.name:
        raise ShopError("not_a_transfer", _("Only a bank transfer is marked as paid by hand."))
    if amount is not None and amount <= 0:
        raise Invalid("invalid", _("Give an amount above zero."), field="amount")
    purpose = purposes.registry[payment.purpose]
    purpose.lock(payment.subject)
    payment.refresh_from_db()
    if payment.status == Status.SUCCEEDED:
        if amount not in (None, payment.amount):
            done = _("It is already marked as paid, with %s.") % money.display(payment.amount)
            raise ShopError("already_paid", done)
        return
    payment.amount, payment.recorded_by = amount or payment.amount, by
    payment.save()
    outlook = purpose.outlook(payment)
    if outlook.can_revive and revive is not False:
        purpose.revive(payment)
    elif revive and outlook.warning:
        raise ShopError("cannot_revive", outlook.warning)
    record(payment, Outcome(Status.SUCCEEDED), by)


def report_doubt(pk: int, why: str) -> None:
    if payment := Payment.objects.filter(pk=pk, in_doubt=True).first():
        notice = _(
            "The shop cannot find out whether %(email)s has paid %(amount)s for %(what)s. It keeps "
            "asking, and no order expires meanwhile. The gateway said:"
        )
        body = "\n\n".join([notice % names(payment, payment.amount), why, payment.admin_url])
        staff.notify(_("A payment cannot be read"), body)


def names(payment: Payment, amount: Money) -> dict[str, str]:
    """For a sentence to staff."""
    return {"amount": money.display(amount), "email": payment.email, "what": payment.description}


@contextmanager
def _asking(payment: Payment) -> Iterator[None]:
    """Mark a payment whose gateway gives no answer. Until it has a reference, nobody can pay it."""
    try:
        yield
    except Exception as error:
        row = Payment.objects.filter(pk=payment.pk, status__in=(Status.PENDING, Status.CANCELLED))
        with transaction.atomic():
            if row.exclude(reference="").filter(in_doubt=False).update(in_doubt=True):
                delay = timedelta() if isinstance(error, Denied) else OUTAGE
                jobs.schedule(report_doubt, payment.pk, str(error), at=timezone.now() + delay)
        raise


def _await_clearing(payment: Payment, outcome: Outcome) -> None:
    """The holder of a voucher has as long as for a bank transfer. The banks have no deadline."""
    if not payment.clearing:
        payment.expires = timezone.now() + settings.SHOP_TRANSFER_WINDOW
    payment.clearing, payment.action_url = True, outcome.action_url
    if not _is_wanted(payment):
        payment.status = Status.CANCELLED


def _is_wanted(payment: Payment) -> bool:
    is_with_the_banks = payment.clearing and not payment.action_url
    in_time = is_with_the_banks or timezone.now() < payment.expires
    return payment.status == Status.PENDING and in_time


def _next_poll(payment: Payment) -> datetime:
    """Less often as the payment ages, since gateways ration reads, and again as it expires."""
    now = timezone.now()
    pause = min(max((now - payment.created) / 4, FASTEST_POLL), SLOWEST_POLL)
    at = now + (SLOWEST_POLL if payment.clearing else pause)
    return min(at, payment.expires) if now < payment.expires else at
