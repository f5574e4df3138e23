"""Disputes at Stripe, and the inquiries that can come before them."""

from datetime import UTC, datetime, timedelta

import stripe
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.payments import disputes
from shop.payments.disputes import Report, Stage
from shop.payments.models import Dispute, Payment
from shop.payments.stripe import amounts, api

#: Any other status, such as `under_review` or one that Stripe adds later, is an open dispute.
STAGES = {
    "warning_needs_response": Stage.INQUIRY,
    "warning_under_review": Stage.INQUIRY,
    "warning_closed": Stage.DROPPED,
    "won": Stage.WON,
    "lost": Stage.LOST,
}
#: The codes with which Stripe refuses to refund a disputed payment.
REFUSAL_CODES = ("charge_disputed", "refund_disputed_payment")
#: Why a refund fails if the payment is disputed while it is under way.
FAILURE_REASON = "charge_for_pending_refund_disputed"
#: A bank can take months to decide, and can change its mind after that.
WATCHED_FOR = timedelta(days=365)
UNSEEN = _("The shop cannot see disputes, so it does not hold a disputed order.")


def reconcile(payment: Payment) -> None:
    """Bring a payment's disputes in line with those that Stripe has."""
    page = api.v1().disputes.list({"payment_intent": payment.reference, "limit": 100})
    for theirs in page.auto_paging_iter():
        disputes.record(payment, _report(theirs))


def with_news() -> set[str]:
    """The PaymentIntents whose disputes are not as the shop has them."""
    since = timezone.now() - WATCHED_FOR
    page = api.v1().disputes.list({"created": {"gte": int(since.timestamp())}, "limit": 100})
    ours = dict(Dispute.objects.filter(created__gte=since).values_list("reference", "status"))
    changed = (each for each in page.auto_paging_iter() if ours.get(each.id) != _stage(each))
    old = disputes.undecided().filter(created__lt=since + timedelta(days=30))
    return {
        *(str(each.payment_intent) for each in changed),
        *old.values_list("payment__reference", flat=True),
    }


def _report(theirs: stripe.Dispute) -> Report:
    deadline = getattr(getattr(theirs, "evidence_details", None), "due_by", None)
    return Report(
        theirs.id,
        _stage(theirs),
        amounts.from_stripe(theirs.amount),
        theirs.reason.replace("_", " "),
        datetime.fromtimestamp(deadline, UTC) if deadline else None,
    )


def _stage(theirs: stripe.Dispute) -> Stage:
    if theirs.status == "prevented":
        # Either the claim was blocked, or it was settled by giving the money back.
        taken = sum(each.amount for each in theirs.balance_transactions) < 0
        return Stage.LOST if taken else Stage.DROPPED
    return STAGES.get(theirs.status, Stage.OPEN)
