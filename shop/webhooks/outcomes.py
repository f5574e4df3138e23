"""What follows from a try, for the delivery and for its webhook."""

import random
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus

from django.urls import reverse
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext as _

from shop.accounts import staff
from shop.core.rates import RateLimit
from shop.core.site_url import absolute_url
from shop.webhooks.models import Delivery, Webhook

#: Seconds between a delivery's tries: the schedule that Standard Webhooks suggests.
RETRIES = (5, 5 * 60, 30 * 60, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)))
#: A receiver that fails gets a rest, which doubles up to this, however much is waiting.
LONGEST_REST_SECONDS = 60
LONGEST_RETRY_AFTER_SECONDS = 6 * 3600
#: It is switched off once it has taken nothing for this long, in this many tries.
OFF_AFTER_DAYS, OFF_AFTER_TRIES = 3, 10
_NOTICES = RateLimit("webhook-gave-up", 1, timedelta(days=1))


@dataclass(frozen=True)
class Outcome:
    #: None if there was no reply, and then `text` says why.
    status: int | None
    text: str
    milliseconds: int
    retry_after: str = ""

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    def seconds_asked(self, now: datetime) -> float:
        """`Retry-After` is a number of seconds, or a date."""
        if re.fullmatch(r"[0-9]{1,12}", self.retry_after):
            seconds = float(self.retry_after)
        else:
            seconds = (parse_http_date_safe(self.retry_after) or 0) - now.timestamp()
        return min(seconds, LONGEST_RETRY_AFTER_SECONDS)


def record(delivery: Delivery, outcome: Outcome) -> None:
    """Call with the webhook's row locked. The delivery may have been erased or resent meanwhile."""
    now, webhook = timezone.now(), Webhook.objects.get(pk=delivery.webhook_id)
    status, due = Delivery.Status.FAILED, None
    if outcome.is_success:
        status = Delivery.Status.DELIVERED
        if webhook.failures:
            Webhook.objects.filter(pk=webhook.pk).update(failures=0, failing_since=None)
    else:
        # What an address answered says nothing about the one that has replaced it.
        if webhook.url == delivery.webhook.url:
            _note_failure(webhook, outcome, now)
        if delivery.tries < len(RETRIES) or not webhook.is_on:
            wait = RETRIES[min(delivery.tries, len(RETRIES) - 1)] * random.uniform(1, 1.1)
            status, due = Delivery.Status.PENDING, now + timedelta(seconds=wait)
        elif _NOTICES.allows(str(webhook.pk)):
            advice = _("It failed for days, and is no longer tried. You can send it again.")
            tell_staff(webhook, _("A message to the webhook “%s” was not delivered"), advice)
    Delivery.objects.filter(pk=delivery.pk, due=delivery.due).update(
        body=delivery.body,
        status=status,
        due=due,
        tries=delivery.tries + 1,
        tried=now,
        milliseconds=outcome.milliseconds,
        reply_status=outcome.status,
        reply=outcome.text,
    )


def tell_staff(webhook: Webhook, subject: str, *paragraphs: str) -> None:
    page = absolute_url(reverse("admin:webhooks_webhook_change", args=[webhook.pk]))
    staff.notify(subject % " ".join(webhook.name.split()), "\n\n".join([*paragraphs, page]))


def _note_failure(webhook: Webhook, outcome: Outcome, now: datetime) -> None:
    rest = min(2 ** min(webhook.failures, 10), LONGEST_REST_SECONDS)
    webhook.rests_until = now + timedelta(seconds=max(rest, outcome.seconds_asked(now)))
    webhook.failures += 1
    webhook.failing_since = webhook.failing_since or now
    days = (now - webhook.failing_since).days
    why = ""
    if outcome.status == HTTPStatus.GONE:
        why = _("%s answered 410 Gone, which asks the shop to stop.") % webhook.host
    elif days >= OFF_AFTER_DAYS and webhook.failures >= OFF_AFTER_TRIES:
        why = _("%(host)s took nothing for %(days)s days.") % {"host": webhook.host, "days": days}
    if why and webhook.is_on:
        webhook.is_on, webhook.off_because = False, why
        advice = _("Once it works again, switch it on, and it gets what it has missed.")
        tell_staff(webhook, _("The webhook “%s” is switched off"), why, advice)
    webhook.save()
