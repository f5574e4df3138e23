"""Refunds at Stripe: the shop's own, and those that staff make in Stripe's dashboard."""

from datetime import datetime, timedelta

import stripe
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import due
from shop.core.models import DueWork
from shop.payments import refunds
from shop.payments.gateways import Outcome
from shop.payments.models import Payment, Refund, Status
from shop.payments.stripe import amounts, api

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
        for row in rows:
            refunds.record(row, outcome)
        if not rows and outcome.status in refunds.STANDING:
            refunds.record_outside(payment, made.id, amounts.from_stripe(made.amount))


def keep_watch() -> None:
    if not DueWork.objects.filter(task=f"{__name__}.{watch.__name__}").exists():
        due.schedule(watch, at=timezone.now() + WATCH_EVERY)


def watch() -> datetime | None:
    """Find news of refunds that no webhook has brought."""
    if not settings.STRIPE_SECRET_KEY:
        return None
    since = timezone.now() - WATCHED_FOR
    page = api.v1().refunds.list({"created": {"gte": int(since.timestamp())}, "limit": 100})
    recent = Refund.objects.filter(created__gte=since).exclude(reference="")
    ours = dict(recent.values_list("reference", "status"))
    changed = {
        made.payment_intent
        for made in page.auto_paging_iter()
        if (ours.get(made.id) in refunds.STANDING) != (_outcome(made).status in refunds.STANDING)
    }
    for payment in Payment.objects.filter(gateway=api.NAME, reference__in=changed):
        reconcile(payment)
    return timezone.now() + WATCH_EVERY


def _known(refund: Refund) -> Outcome | None:
    reconcile(refund.payment)
    refund.refresh_from_db()
    return Outcome(Status(refund.status), refund.reference) if refund.reference else None


def _create(refund: Refund) -> Outcome:
    if not (amount := amounts.to_stripe(refund.amount)):
        return Outcome(Status.SUCCEEDED)
    made = api.v1().refunds.create(
        {
            "payment_intent": refund.payment.reference,
            "amount": amount,
            "metadata": {api.REFUND_KEY: str(refund.key)},
        },
        {"idempotency_key": str(refund.key)},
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
