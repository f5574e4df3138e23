"""Refunds at Stripe: the shop's own, and those that staff make in Stripe's dashboard."""

from contextlib import suppress
from datetime import datetime, timedelta

import stripe
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.jobs import services as jobs
from shop.payments import refunds
from shop.payments.gateways import Outcome
from shop.payments.models import Dispute, Payment, Refund, Status
from shop.payments.stripe import amounts, api, chargebacks

STATUSES = {"succeeded": Status.SUCCEEDED, "failed": Status.FAILED, "canceled": Status.FAILED}
#: A bank has 30 days in which to turn a refund down.
WATCHED_FOR, WATCH_EVERY = timedelta(days=35), timedelta(hours=1)


def send(refund: Refund) -> Outcome:
    """Make the refund, unless Stripe's own list shows that it is made.

    The list outlasts the idempotency key, which is left to guard a request that is still under
    way. Under that key Stripe replays a 500 for a day, while it finds out what became of it.
    """
    try:
        return _known(refund) or _create(refund)
    except api.REFUSALS as error:
        if error.code in chargebacks.REFUSAL_CODES:
            chargebacks.reconcile(refund.payment)
            # Unless the dispute is over, the bank may yet pay it. Staff must not pay it as well.
            if refund.is_held:
                return Outcome(Status.PENDING)
            if not refund.payment.disputes.exists():
                raise
        # Staff may have refunded in the dashboard this moment, which leaves nothing to refund.
        if error.code != "resource_missing" and (known := _known(refund)):
            return known
        return Outcome(Status.FAILED, failure=error.user_message or "")


def reconcile(payment: Payment) -> None:
    """Bring a payment's refunds in line with those that Stripe has."""
    page = api.v1().refunds.list({"payment_intent": payment.reference, "limit": 100})
    theirs = list(page.auto_paging_iter())
    # Ours come first, so that one whose reply was lost is not taken for unsent.
    for made in sorted(theirs, key=lambda each: (not _key(each), each.created)):
        outcome = _outcome(made)
        rows = [
            row
            for row in payment.refunds.all()
            if row.reference == made.id or (not row.reference and str(row.key) == _key(made))
        ]
        if getattr(made, "failure_reason", None) == chargebacks.FAILURE_REASON:
            chargebacks.reconcile(payment)
        for row in rows:
            refunds.record(row, outcome)
        if not rows and outcome.status in refunds.STANDING:
            refunds.record_outside(payment, made.id, amounts.from_stripe(made.amount))


def keep_watch() -> None:
    if not jobs.is_scheduled(watch):
        jobs.schedule(watch, at=timezone.now() + WATCH_EVERY)


def watch() -> datetime | None:
    """Find news of refunds and disputes that no webhook has brought."""
    if not settings.STRIPE_SECRET_KEY:
        return None
    ours = Payment.objects.filter(gateway=api.NAME)
    # A key that may read only one of the two must still bring the news of that one.
    unseen = _("The shop cannot see refunds that fail, or that are made at Stripe.")
    with suppress(*api.DENIALS), api.reporting_denial(unseen):
        for payment in ours.filter(reference__in=_with_news()):
            reconcile(payment)
    with suppress(*api.DENIALS), api.reporting_denial(str(chargebacks.UNSEEN)):
        for payment in ours.filter(reference__in=chargebacks.with_news()):
            chargebacks.reconcile(payment)
    return timezone.now() + WATCH_EVERY


def _with_news() -> set[str]:
    """The PaymentIntents whose refunds are not as the shop has them."""
    since = timezone.now() - WATCHED_FOR
    page = api.v1().refunds.list({"created": {"gte": int(since.timestamp())}, "limit": 100})
    recent = Refund.objects.filter(created__gte=since).exclude(reference="")
    ours = dict(recent.values_list("reference", "status"))
    return {
        str(made.payment_intent)
        for made in page.auto_paging_iter()
        if (ours.get(made.id) in refunds.STANDING) != (_outcome(made).status in refunds.STANDING)
    }


def _known(refund: Refund) -> Outcome | None:
    reconcile(refund.payment)
    refund.refresh_from_db()
    return Outcome(Status(refund.status), refund.reference) if refund.reference else None


def _create(refund: Refund) -> Outcome:
    # Rounded as a running sum, so that refunds in parts add up to the whole charge.
    standing = refund.payment.refunds.filter(gateway=api.NAME, status__in=refunds.STANDING)
    before = sum(standing.filter(pk__lt=refund.pk).values_list("amount", flat=True))
    if not (amount := amounts.to_stripe(before + refund.amount) - amounts.to_stripe(before)):
        return Outcome(Status.SUCCEEDED)
    # Under the same key, Stripe would repeat the refusal that it gave during a dispute.
    decided = refund.payment.disputes.exclude(status__in=Dispute.UNDECIDED).count()
    made = api.v1().refunds.create(
        {
            "payment_intent": refund.payment.reference,
            "amount": amount,
            "metadata": {api.REFUND_KEY: str(refund.key)},
        },
        {"idempotency_key": f"{refund.key}-{decided}" if decided else str(refund.key)},
    )
    return _outcome(made)


def _outcome(made: stripe.Refund) -> Outcome:
    status = STATUSES.get(made.status or "", Status.PENDING)
    if status != Status.FAILED:
        return Outcome(status, made.id)
    reason = getattr(made, "failure_reason", None) or "unknown"
    return Outcome(status, made.id, failure=_("Stripe's reason: %s.") % reason.replace("_", " "))


def _key(made: stripe.Refund) -> str:
    return getattr(made.metadata, api.REFUND_KEY, "")
