"""The deposit: topped up through a gateway, spent on orders, refunded to, and never negative."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Least
from django.dispatch import Signal
from django.utils.translation import gettext as _

from shop.accounts import emails, staff
from shop.accounts.models import User
from shop.core import money
from shop.core.errors import Invalid, NotFound, ShopError
from shop.core.money import Money
from shop.core.rates import RateLimit
from shop.core.site_url import absolute_url
from shop.deposits.models import Deposit, Entry
from shop.jobs import mail
from shop.payments import charges, refunds, transfer
from shop.payments.gateways import Kind
from shop.payments.models import Dispute, Payment, Refund, Status
from shop.payments.purposes import Outlook
from shop.payments.sources import Source

TOP_UP = "top_up"
#: Enough for any honest customer, and too few to try stolen cards with.
PAGE = "/account/deposit/"
TOP_UPS = RateLimit("top-ups", 30)
#: Sent with the `customer`'s id, when there is news of a dispute about one of their top-ups.
disputing = Signal()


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
    deposit = lock(user_id)
    require(deposit.balance, -amount)
    deposit.balance += amount
    deposit.save()
    return deposit.entries.create(
        kind=kind, amount=amount, balance=deposit.balance, note=note, **cause
    )


@transaction.atomic
def adjust(user: User, amount: Money, reason: str, by: User | None) -> Entry:
    """Staff add to a deposit, or take from it. If one of them did, the customer is told."""
    if not amount:
        raise Invalid("invalid", _("Give an amount other than zero."), field="amount")
    if not reason.strip():
        raise Invalid("required", _("Give the reason for the adjustment."), field="reason")
    entry = post(user.pk, amount, Entry.Kind.ADJUSTMENT, reason.strip(), by=by)
    if by and user.is_active:
        told = {"amount": amount, "balance": entry.balance, "reason": entry.note}
        mail.send(
            user.email,
            _("Your deposit has changed"),
            templates=["deposit_adjusted"],
            context=told | {"link": absolute_url(PAGE)},
        )
    return entry


def check_top_up(amount: Money, source: Source) -> None:
    if amount <= 0:
        raise Invalid("invalid", _("Give an amount above zero."), field="amount")
    if source.gateway.kind in (Kind.DEPOSIT, Kind.CASH_ON_DELIVERY):
        raise Invalid("invalid", _("Choose another way to pay for a top-up."), field="payment")
    source.gateway.check(amount)


@transaction.atomic
def top_up(user: User, amount: Money, source: Source) -> Payment:
    """Start a top-up. The deposit grows when the payment succeeds."""
    check_top_up(amount, source)
    TOP_UPS.spend(str(user.pk))
    lock(user.pk)
    description = _("Deposit %s") % user.pk
    request = charges.PaymentRequest(TOP_UP, user.pk, user.pk, user.email, description, PAGE)
    payment = charges.start(request, source, amount)
    how = transfer.instructions(payment)
    if how and (user.email in emails.verified(user) or mail.allows(user.email, "top-up")):
        context = {"instructions": how, "link": absolute_url(PAGE)}
        mail.send(user.email, _("How to pay your top-up"), templates=["top_up"], context=context)
    return payment


@transaction.atomic
def cancel_top_up(user: User, pk: int) -> Payment:
    """Stop waiting for a top-up. Money that comes all the same still reaches the deposit."""
    lock(user.pk)
    if (payment := charges.of(TOP_UP, user.pk).filter(pk=pk).first()) is None:
        raise NotFound(_("You have no such top-up."))
    if payment.status == Status.SUCCEEDED:
        raise ShopError("already_paid", _("That top-up is already in your deposit."))
    charges.abandon(Payment.objects.filter(pk=payment.pk))
    return payment


def top_up_outlook(payment: Payment) -> Outlook:
    if _has_owner(payment):
        return Outlook()
    return Outlook(_("The customer's account is closed, so the money goes back to its sender."))


def top_up_settled(payment: Payment) -> None:
    if payment.status != Status.SUCCEEDED:
        return
    entry = post(payment.subject, payment.amount, Entry.Kind.TOP_UP, payment.label, payment=payment)
    if _has_owner(payment):
        mail.send(
            User.objects.get(pk=payment.subject).email,
            _("Your deposit is topped up"),
            templates=["top_up"],
            context={"amount": entry.amount, "balance": entry.balance, "link": absolute_url(PAGE)},
        )
    else:
        (refund,) = refunds.split([(payment, payment.amount)], payment.amount)
        refunds.start(refund, warning=top_up_outlook(payment).warning)
        top_up_refunded(refund)


def top_up_refunded(refund: Refund) -> None:
    """Take a refunded top-up out again, as far as it has not been spent."""
    payment = refund.payment
    if refund.dispute:
        taken = _deduct(refund.dispute, refund.amount)
    else:
        taken = _take(payment, refund.amount, _("Top-up refunded"))
    if (spent := refund.amount - taken) > 0:
        staff.notify(
            _("A refunded top-up was already spent"),
            _("%(email)s had spent %(amount)s of a top-up that was refunded at the gateway.")
            % {"email": payment.email, "amount": money.display(spent)},
        )


def top_up_disputed(dispute: Dispute) -> None:
    """Keep a disputed top-up from being spent, until the dispute is won."""
    payment = dispute.payment
    if dispute.status == Dispute.Stage.OPEN:
        _deduct(dispute, min(dispute.amount, payment.amount))
    elif dispute.is_over_in_favour and dispute.deducted:
        post(payment.subject, dispute.deducted, Entry.Kind.ADJUSTMENT, _("Dispute over"))
        dispute.deducted = 0
        dispute.save()
    disputing.send(Dispute, customer=payment.subject)


def unrecovered(user_id: int | None) -> QuerySet[Dispute]:
    """The disputes that took back more of a top-up than was left in the deposit."""
    return Dispute.objects.filter(
        payment__purpose=TOP_UP,
        payment__customer=user_id,
        status__in=(Dispute.Stage.OPEN, Dispute.Stage.LOST),
        deducted__lt=Least("amount", "payment__amount"),
    )


def recover(spare: Refund) -> Money:
    """Take back a refund to the deposit that has now gone to the card too, if it is unspent."""
    payment = spare.payment
    entries = Entry.objects.filter(refund__payment=payment)
    if not (credited := sum(entries.values_list("amount", flat=True))) or not payment.customer_id:
        return 0
    if taken := min(spare.amount, credited, lock(payment.customer_id).balance):
        note = _("%s was also refunded to the card") % payment.description
        post(payment.customer_id, -taken, Entry.Kind.ADJUSTMENT, note, refund=spare)
    return taken


def undo_recovery(dispute: Dispute) -> None:
    """The bank has reversed a lost dispute, so the refund to the deposit is the only one again."""
    for entry in Entry.objects.filter(refund__dispute=dispute):
        post(entry.deposit_id, -entry.amount, Entry.Kind.ADJUSTMENT, _("Dispute over"))


def _deduct(dispute: Dispute, amount: Money) -> Money:
    """Bring what a dispute has taken out of the deposit as near to `amount` as can be."""
    dispute.deducted += _take(dispute.payment, amount - dispute.deducted, _("Top-up disputed"))
    dispute.save()
    return dispute.deducted


def _take(payment: Payment, amount: Money, note: str) -> Money:
    if taken := max(min(amount, lock(payment.subject).balance), 0):
        post(payment.subject, -taken, Entry.Kind.ADJUSTMENT, note)
    return taken


def _has_owner(payment: Payment) -> bool:
    return User.objects.filter(pk=payment.subject, is_active=True).exists()
