"""Disputes. While one is undecided nothing ships and refunds wait. A lost one is money gone."""

from dataclasses import asdict, dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.core.money import Money
from shop.payments import charges, purposes, refunds
from shop.payments.models import Dispute, Payment, Status

Stage = Dispute.Stage


@dataclass(frozen=True)
class Report:
    """Where a dispute stands at the gateway."""

    reference: str
    status: Stage
    amount: Money
    reason: str = ""
    respond_by: datetime | None = None


def undecided() -> QuerySet[Dispute]:
    return Dispute.objects.filter(status__in=Dispute.UNDECIDED)


def undecided_among(payments: QuerySet[Payment]) -> QuerySet[Payment]:
    return payments.filter(pk__in=undecided().values("payment"))


@transaction.atomic
def record(payment: Payment, report: Report) -> None:
    """Apply what the gateway says of a dispute. To hear the same again changes nothing."""
    purpose = purposes.registry[payment.purpose]
    purpose.lock(payment.subject)
    known = payment.disputes.filter(reference=report.reference)
    before = known.values_list("status", flat=True).first()
    dispute, _new = payment.disputes.update_or_create(
        reference=report.reference, defaults=asdict(report)
    )
    if dispute.status == before:
        return
    _tell_staff(dispute)
    if dispute.is_over_in_favour:
        # A bank can reverse a loss, and then the money is back.
        dispute.refunds.update(status=Status.CANCELLED, reference="")
    purpose.disputed(dispute)
    if dispute.is_over_in_favour:
        dispute.refunds.update(dispute=None)
    elif dispute.status == Stage.LOST:
        # A change in the rate of exchange can make it more than was paid.
        lost = min(dispute.amount, payment.amount)
        refunds.record_outside(payment, dispute.reference, lost, dispute)
    if not dispute.is_undecided:
        refunds.release(payment)


def _tell_staff(dispute: Dispute) -> None:
    payment = dispute.payment
    news = {
        Stage.INQUIRY: _(
            "The bank of %(email)s asks about %(amount)s for %(what)s. Nothing ships until that is "
            "over. Answer in the gateway's dashboard, or refund the card."
        ),
        Stage.OPEN: _(
            "%(email)s disputes %(amount)s for %(what)s. Nothing ships and no refund is sent until "
            "the bank has decided. Answer in the gateway's dashboard."
        ),
        Stage.WON: _("You keep the %(amount)s that %(email)s disputed for %(what)s."),
        Stage.DROPPED: _("The bank of %(email)s no longer questions %(amount)s for %(what)s."),
        Stage.LOST: _(
            "The bank has given %(email)s back %(amount)s for %(what)s. It is booked as gone. "
            "Send no refund for it."
        ),
    }
    parts = [news[Stage(dispute.status)] % charges.names(payment, dispute.amount)]
    if dispute.is_undecided and dispute.reason:
        parts.append(_("Reason: %s") % dispute.reason)
    if dispute.is_undecided and dispute.respond_by:
        deadline = formats.localize(timezone.localtime(dispute.respond_by))
        parts.append(_("Answer by: %s") % deadline)
    staff.notify(str(dispute), "\n\n".join([*parts, payment.admin_url]))
