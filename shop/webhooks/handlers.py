"""Hearing what happens in the shop."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save, pre_delete
from django.dispatch import receiver

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.accounts.signals import erasing, exporting
from shop.orders import access, changes
from shop.orders.changes import Change
from shop.sales import index, stock
from shop.sales.models import Product
from shop.webhooks import services
from shop.webhooks.events import Standing
from shop.webhooks.models import Delivery, Webhook
from shop.webhooks.outbox import Outbox


def _announcing() -> Any:
    """It loads the API's serializers, which must wait until every app has added its actions."""
    return import_module("shop.webhooks.announcing")


@receiver(changes.beginning)
def note_standing(change: Change, **_: Any) -> None:
    if change.order.shop.has_webhooks:
        change.before[__name__] = Standing.of(change)


@receiver(changes.finished)
def order_changed(change: Change, **_: Any) -> None:
    if change.order.shop.has_webhooks:
        _announcing().order_changed(Outbox.open(), change, change.before.get(__name__, Standing()))


@receiver(stock.counted)
def stock_counted(moves: Sequence[int], **_: Any) -> None:
    if outbox := Outbox.open():
        _announcing().stock_counted(outbox, moves)


@receiver(index.changing)
def products_changed(ids: Sequence[int], **_: Any) -> None:
    if outbox := Outbox.open():
        _announcing().products_changed(outbox, ids)


@receiver(pre_delete, sender=Product)
def product_deleted(instance: Product, **_: Any) -> None:
    if outbox := Outbox.open():
        _announcing().product_deleted(outbox, instance)


@receiver(post_save, sender=Webhook)
@receiver(post_delete, sender=Webhook)
def note_whether_any(created: bool = True, raw: bool = False, **_: Any) -> None:
    if created and not raw:
        services.note_whether_any()


@receiver(erasing)
def erase(user: User, **_: Any) -> None:
    _about(user).delete()


@receiver(exporting)
def export(user: User, **_: Any) -> dict[str, Any]:
    sent = _about(user).filter(status=Delivery.Status.DELIVERED).order_by("pk")
    rows = sent.values_list("webhook__name", "event", "order", "created")
    found = [
        {"to": to, "event": event, "order": order, "created": created.isoformat()}
        for to, event, order, created in rows
    ]
    return {"sent_to_other_systems": found} if found else {}


def _about(user: User) -> QuerySet[Delivery]:
    return Delivery.objects.filter(order__in=access.orders_of(Shopper(user)).values("pk"))
