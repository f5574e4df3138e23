"""What staff do with webhooks, and tidying their log."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.webhooks import addresses, outcomes, sending
from shop.webhooks.models import Delivery, EventType, Webhook, new_secret
from shop.webhooks.outbox import Event, Outbox

#: Each may have a thread, and adds a row to each event.
MOST_WEBHOOKS = 20
OLD_SECRET_KEPT = timedelta(days=1)
LOG_KEPT = timedelta(days=30)
_BATCH = 2000


@transaction.atomic
def save(webhook: Webhook, by: object) -> None:
    """The owner hears of each new address, since customers' data goes there."""
    addresses.check(webhook.url)
    row = Webhook.objects.filter(pk=webhook.pk)
    is_redirected = not row.filter(url=webhook.url).exists()
    if webhook.pk:
        webhook.save(update_fields=["name", "url", "events"])
    elif Webhook.objects.count() < MOST_WEBHOOKS:
        webhook.save()
    else:
        raise ShopError("too_many", _("A shop can have %s webhooks. Delete one.") % MOST_WEBHOOKS)
    if is_redirected:
        _start_afresh(webhook)
        news = _("%(who)s has set it to send to %(host)s.") % {"who": by, "host": webhook.host}
        outcomes.tell_staff(webhook, _("The webhook “%s” has a new address"), news)


@transaction.atomic
def note_whether_any() -> None:
    """Keep `Shop.has_webhooks` true."""
    shop = Shop.objects.filter(pk=Shop.current().pk)
    # Locked first, so that the next statement sees a webhook that a colleague was just adding.
    list(shop.select_for_update(no_key=True))
    shop.update(has_webhooks=Exists(Webhook.objects.all()))


@transaction.atomic
def send_test(webhook: Webhook) -> None:
    _end_rest(webhook)
    data = {"webhook": {"id": webhook.pk, "name": webhook.name}}
    Outbox({webhook.pk: [EventType.TEST]}).put([Event(EventType.TEST, data)])


@transaction.atomic
def replace_secret(webhook: Webhook) -> None:
    webhook = Webhook.objects.select_for_update(no_key=True).get(pk=webhook.pk)
    webhook.old_secret, webhook.secret = webhook.secret, new_secret()
    webhook.old_secret_ends = timezone.now() + OLD_SECRET_KEPT
    webhook.save()


def switch_off(webhook: Webhook, by: object) -> None:
    why = _("%s switched it off.") % by
    Webhook.objects.filter(pk=webhook.pk).update(is_on=False, off_because=why)


@transaction.atomic
def switch_on(webhook: Webhook, *, send_missed: bool) -> None:
    Webhook.objects.filter(pk=webhook.pk).update(is_on=True, off_because="")
    if not send_missed:
        waiting(webhook).update(status=Delivery.Status.FAILED, due=None)
    _start_afresh(webhook)


def waiting(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.filter(due__isnull=False)


def undelivered(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.exclude(status=Delivery.Status.DELIVERED)


@transaction.atomic
def resend(webhook: Webhook, deliveries: QuerySet[Delivery]) -> int:
    """Each keeps its id and its body, and has all its tries again."""
    _end_rest(webhook)
    sending.wake()
    return deliveries.update(status=Delivery.Status.PENDING, due=timezone.now(), tries=0)


def forget_old() -> None:
    """All but what is being sent again. In batches, between which checkouts get their turn."""
    old = Delivery.objects.filter(created__lt=timezone.now() - LOG_KEPT)
    old = old.exclude(due__isnull=False, webhook__in=Webhook.objects.filter(is_on=True))
    while batch := list(old.values_list("pk", flat=True)[:_BATCH]):
        Delivery.objects.filter(pk__in=batch).delete()


def _start_afresh(webhook: Webhook) -> None:
    now = timezone.now()
    Webhook.objects.filter(pk=webhook.pk).update(failures=0, failing_since=None, rests_until=now)
    waiting(webhook).filter(tries__gt=0).update(due=now, tries=0)
    if waiting(webhook).exists():
        sending.wake()


def _end_rest(webhook: Webhook) -> None:
    if not Webhook.objects.filter(pk=webhook.pk, is_on=True).update(rests_until=timezone.now()):
        raise ShopError("webhook_off", _("“%s” is off. Switch it on first.") % webhook)
