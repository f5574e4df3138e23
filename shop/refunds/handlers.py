"""Keeps each order's outcome and its open requests' refunds true, whatever changes the order."""

from base64 import b64encode
from typing import Any

from django.dispatch import receiver

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.accounts.signals import exporting
from shop.orders import access, closing, funds
from shop.orders.changes import Change, finishing
from shop.orders.models import Order
from shop.payments.models import Status
from shop.refunds import decisions, quotes
from shop.refunds.models import Return, ReturnPhoto


@receiver(exporting)
def export_photos(user: User, **_kwargs: Any) -> dict[str, Any]:
    own = ReturnPhoto.objects.filter(request__order__in=access.orders_of(Shopper(user)))
    photos = [
        {"return": pk, "photo": f"data:image/jpeg;base64,{b64encode(content).decode()}"}
        for pk, content in own.values_list("request", "content")
    ]
    return {"return_photos": photos} if photos else {}


@receiver(closing.stopping)
def drop_replacements(change: Change, **_kwargs: Any) -> None:
    decisions.drop_replacements(change)


@receiver(finishing)
def update_outcome(change: Change, **_kwargs: Any) -> None:
    change.order.outcome = _outcome(change)


@receiver(finishing)
def update_quotes(change: Change, **_kwargs: Any) -> None:
    if any(line.returning for line in change.lines):
        quotes.update(change)


def _outcome(change: Change) -> str:
    order, lines = change.order, change.lines
    if order.is_closed or change.to_ship:
        return ""
    has_goods = any(line.kept or (line.gift_card and line.standing) for line in lines)
    if has_goods and (order.owed or not order.credited):
        return ""
    if any(line.returning for line in lines):
        exchanges = order.returns.filter(kind=Return.Kind.EXCHANGE, status__in=Return.OPEN)
        return "" if exchanges.exists() else Order.Outcome.RETURNING
    sent_back = order.returns.exclude(kind=Return.Kind.EXCHANGE).filter(items__settled__gt=0)
    if not has_goods and sent_back.exists():
        return Order.Outcome.RETURNED
    is_pending = funds.payments_of(order).filter(refunds__status=Status.PENDING).exists()
    return Order.Outcome.REFUNDING if is_pending or order.cash_awaited else Order.Outcome.REFUNDED
