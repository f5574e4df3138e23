"""Sending what is due.

One job stands for all deliveries, however many wait. It only starts threads, one for each webhook,
so a receiver that hangs holds up no sweep and no other receiver.
"""

import logging
import time
from datetime import datetime, timedelta
from functools import partial

from django.db import close_old_connections, transaction
from django.db.models import Min, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shop.core.errors import ShopError
from shop.core.outbound.sending import Request, send
from shop.jobs import background
from shop.jobs import services as jobs
from shop.webhooks import addresses, messages, outcomes
from shop.webhooks.models import Delivery, Webhook
from shop.webhooks.outcomes import Outcome

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 15
#: How long after its last sign of life a sending thread is taken for dead.
LEASE = timedelta(minutes=1)
REPLY_BYTES = 500
#: After each product. The thread shares its process with shoppers, and may have hours of work.
PAUSE_SECONDS = 0.01
_LOOK_AGAIN = timedelta(seconds=2)


def wake() -> None:
    """Call in the transaction that makes a delivery due."""
    jobs.reschedule(keep_going, at=timezone.now())


def keep_going() -> datetime | None:
    """The job."""
    now, times = timezone.now(), []
    for webhook in Webhook.objects.filter(is_on=True):
        if not (due := _waiting(webhook.pk).aggregate(first=Min("due"))["first"]):
            continue
        ready = max(due, webhook.rests_until)
        if max(ready, webhook.leased_until) <= now:
            background.start(f"webhook-{webhook.pk}", partial(work_off, webhook.pk))
        times.append(ready if ready > now else now + _LOOK_AGAIN)
    return min(times, default=None)


def work_off(pk: int) -> None:
    """Send one webhook's deliveries in turn, until none is due."""
    row, lease = Webhook.objects.filter(pk=pk), timezone.now() + LEASE
    if not row.filter(leased_until__lte=timezone.now()).update(leased_until=lease):
        return
    while delivery := _next(pk):
        outcome = _try(delivery)
        with transaction.atomic():
            held, lease = lease, timezone.now() + LEASE
            if not row.filter(leased_until=held).update(leased_until=lease):
                return
            outcomes.record(delivery, outcome)
        if delivery.product:
            time.sleep(PAUSE_SECONDS)
    row.filter(leased_until=lease).update(leased_until=timezone.now())


def _waiting(pk: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(webhook=pk, due__isnull=False)


def _next(pk: int) -> Delivery | None:
    while True:
        now = timezone.now()
        webhook = Webhook.objects.filter(pk=pk, is_on=True, rests_until__lte=now).first()
        due = _waiting(pk).filter(due__lte=now).order_by("rank", "due", "pk")
        if not (webhook and (delivery := due.first())):
            return None
        delivery.webhook = webhook
        if not delivery.body:
            # See `handlers` for why this is not imported.
            data = import_string("shop.webhooks.payloads.product")(delivery.product)
            if data is None:
                delivery.delete()
                continue
            delivery.body = messages.body(delivery.event, delivery.created, data)
        return delivery


def _try(delivery: Delivery) -> Outcome:
    request = Request(
        delivery.webhook.url,
        messages.headers(delivery.webhook, delivery),
        PATIENCE_SECONDS,
        REPLY_BYTES,
        method="POST",
        body=delivery.body.encode(),
        private=addresses.private_networks(),
    )
    # Receivers that hang must not use up the pool.
    close_old_connections()
    began, status, retry_after = time.monotonic(), None, ""
    try:
        reply = send(request)
    except ShopError as trouble:
        text = trouble.message
    except Exception:
        logger.exception("Webhook %s could not be called", delivery.webhook_id)
        text = _("It could not be sent. The server's log says why.")
    else:
        status, retry_after = reply.status, reply.headers.get("retry-after", "")
        text = reply.body.decode(errors="replace").replace("\0", "")
    return Outcome(status, text, round((time.monotonic() - began) * 1000), retry_after)
