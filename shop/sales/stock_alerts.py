"""One email when a variant that was sold out can be bought again."""

import secrets
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.shopper import Shopper
from shop.core.errors import Invalid, NotFound, ShopError
from shop.core.rates import TooOften
from shop.core.site_url import absolute_url
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.sales.models import Product, StockAlert, Variant, product_url
from shop.sales.pictures import in_email

KEPT = timedelta(days=365)
#: For one address, at a time.
MAX_WAITING = 50
BATCH = 100


def check(shopper: Shopper, variant_id: int, email: str = "") -> tuple[Variant, str]:
    """What an alert would wait for, and where it would go."""
    variant = Variant.objects.select_related("product").filter(pk=variant_id).first()
    if not (variant and variant.for_sale):
        raise NotFound(_("No such product is on sale. Search for it by name."))
    if not variant.lacks():
        raise ShopError("in_stock", _("%s is in stock, so you can order it now.") % variant)
    if not (email := email.strip().lower() or (shopper.user.email if shopper.user else "")):
        message = _("Give the email address that we should write to.")
        raise Invalid("required", message, field="email")
    return variant, email


@transaction.atomic
def create(shopper: Shopper, variant_id: int, email: str = "") -> StockAlert:
    """Asking twice is asking once. The answer never tells what else an address waits for."""
    # Locked, so that stock which comes at this moment is seen here, or sees this alert.
    Variant.objects.select_for_update(no_key=True).filter(pk=variant_id).exists()
    variant, email = check(shopper, variant_id, email)
    waiting = list(StockAlert.objects.filter(email=email))
    own = [each for each in waiting if each.holder == shopper.key]
    if same := next((each for each in own if each.variant_id == variant.pk), None):
        return same
    if len(own) >= MAX_WAITING:
        message = _("You wait for %s things already. Stop an alert first.") % MAX_WAITING
        raise ShopError("too_many_alerts", message)
    is_proven = shopper.user is not None and email in emails.verified(shopper.user)
    if not (is_proven or mail.allows(email, "stock-alert", network=shopper.network)):
        raise TooOften("throttled", _("That is enough alerts for today. Try again tomorrow."))
    key = waiting[0].key if waiting else secrets.token_urlsafe(24)
    alert = StockAlert.objects.create(variant=variant, email=email, holder=shopper.key, key=key)
    _send(alert, _("You are on the list for %s"), "stock_alert")
    return alert


def of(shopper: Shopper) -> QuerySet[StockAlert]:
    """Those that they asked for, and those to an address that they have verified."""
    own = Q(holder=shopper.key)
    if shopper.user:
        own |= Q(email__in=emails.verified(shopper.user))
    return StockAlert.objects.filter(own).select_related("variant__product")


def with_key(key: str) -> QuerySet[StockAlert]:
    return StockAlert.objects.filter(key=key).select_related("variant__product")


def find(shopper: Shopper, pk: int) -> StockAlert:
    if alert := of(shopper).filter(pk=pk).first():
        return alert
    raise NotFound(_("You have no such alert. It may have been sent already."))


def wanted() -> QuerySet[Any]:
    """The variants that people wait for, the most wanted first."""
    awaited = Variant.objects.filter(pk__in=StockAlert.objects.values("variant"))
    counted = awaited.annotate(
        waiting=Count("alerts__email", distinct=True), since=Min("alerts__created")
    )
    return counted.select_related("product").order_by("-waiting", "pk")


def send_soon(**among: object) -> None:
    """Call when these alerts' variants may have come back."""
    if _due().filter(**among).exists():
        jobs.schedule(send)


@transaction.atomic
def send() -> datetime | None:
    """Each email is stored as its alert is deleted, so none goes twice. What has sold out again
    in the meantime is still waited for."""
    locked = _due().select_for_update(of=["self"]).select_related("variant__product")
    if not (batch := list(locked.order_by("pk")[:BATCH])):
        return None
    for alert in batch:
        if StockAlert.objects.filter(variant=alert.variant, email=alert.email).delete()[0]:
            _send(alert, _("%s is back in stock"), "back_in_stock")
    return timezone.now()


def forget_old() -> None:
    StockAlert.objects.filter(created__lt=timezone.now() - KEPT).delete()


def _due() -> QuerySet[StockAlert]:
    in_stock = Q(variant__stock=None) | Q(variant__stock__gt=0)
    return StockAlert.objects.filter(
        in_stock, variant__is_active=True, variant__product__status=Product.Status.ACTIVE
    )


def _send(alert: StockAlert, subject: str, template: str) -> None:
    variant = alert.variant
    context = {
        "items": in_email.items({variant: 1}),
        "link": absolute_url(product_url(variant.product.handle, variant.pk)),
        "way_out": absolute_url(f"/stock-alerts/{alert.key}/"),
    }
    mail.send(alert.email, subject % variant, templates=[template], context=context)
