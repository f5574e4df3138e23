"""The deposit: topped up through a gateway, spent on orders, refunded to, and never negative."""

from typing import Any

from django.db import transaction
from django.db.models import F, Subquery
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.accounts.models import User
from shop.core import mail, money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.core.rates import RateLimit
from shop.deposits.models import Deposit, Entry
from shop.payments import charges
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Refund, Status
from shop.payments.sources import Source

TOP_UP = "top_up"
#: Enough for any honest customer, and too few to try stolen cards with.
TOP_UPS = RateLimit("top-ups", 30)


def balance(user: User) -> Money:
    return Deposit.objects.filter(user=user).values_list("balance", flat=True).first() or 0


def lock(user_id: int) -> Deposit:
    return Deposit.objects.select_for_update(no_key=True).get_or_create(user_id=user_id)[0]


def require(available: Money, amount: Money) -> None:
    if amount > available:
        raise ShopError(
            "deposit_too_low",
            _("The deposit holds %(balance)s, %(short)s too little. Top up, or pay another way.")
            % {"balance": money.display(available), "short": money.display(amount - available)},
        )


@transaction.atomic
def post(user_id: int, amount: Money, kind: Entry.Kind, note: str, **cause: Any) -> Entry:
    """Add an entry to the ledger. Nothing else changes a balance."""
    deposit, step = Deposit.objects.filter(user=user_id), {"balance": F("balance") + amount}
    if not deposit.filter(balance__gte=-amount).update(**step):
        require(lock(user_id).balance, -amount)
        deposit.update(**step)
    entry = Entry(deposit_id=user_id, kind=kind, amount=amount, note=note, **cause)
    entry.balance = Subquery(deposit.values("balance"))
    entry.save()
    del entry.balance  # read from the row by whoever asks for it
    return entry


@transaction.atomic
def adjust(user: User, amount: Money, reason: str, by: User | None) -> Entry:
    """Staff add to a deposit, or take from it."""
    if not amount:
        raise Invalid("invalid", _("Give an amount other than zero."), field="amount")
    if not reason.strip():
        raise Invalid("required", _("Give the reason for the adjustment."), field="reason")
    return post(user.pk, amount, Entry.Kind.ADJUSTMENT, reason.strip(), by=by)


def check_top_up(amount: Money, source: Source) -> None:
    if amount <= 0:
        raise Invalid("invalid", _("Give an amount above zero."), field="amount")
    if source.gateway.kind == Kind.DEPOSIT:
        raise Invalid("invalid", _("Choose another way to pay for a top-up."), field="payment")
    source.gateway.check(amount)


@transaction.atomic
def top_up(user: User, amount: Money, source: Source) -> Payment:
    """Start a top-up. The deposit grows when the payment succeeds."""
    check_top_up(amount, source)
    TOP_UPS.spend(str(user.pk))
    lock(user.pk)
    description = _("Deposit %s") % user.pk
    claim = charges.Claim(TOP_UP, user.pk, user.pk, user.email, description, "/account/deposit/")
    return charges.start(claim, source, amount)


def top_up_settled(payment: Payment) -> None:
    if payment.status == Status.SUCCEEDED:
        entry = post(
            payment.subject, payment.amount, Entry.Kind.TOP_UP, payment.label, payment=payment
        )
        mail.send(
            payment.email,
            _("Your deposit is topped up"),
            _("We have added %(amount)s. Your deposit now holds %(balance)s.")
            % {"amount": money.display(entry.amount), "balance": money.display(entry.balance)},
        )


def top_up_refunded(refund: Refund) -> None:
    """Take a refunded top-up out again, as far as it has not been spent."""
    payment = refund.payment
    taken = min(refund.amount, lock(payment.subject).balance)
    if taken:
        post(payment.subject, -taken, Entry.Kind.ADJUSTMENT, _("Top-up refunded"))
    if spent := refund.amount - taken:
        staff.notify(
            _("A refunded top-up was already spent"),
            _("%(email)s had spent %(amount)s of a top-up that was refunded at the gateway.")
            % {"email": payment.email, "amount": money.display(spent)},
        )
