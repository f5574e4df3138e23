"""Storing what has just happened, for the webhooks that want it. Call these in its transaction."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from shop.orders.changes import Change
from shop.sales import index
from shop.sales.models import Product, StockMove
from shop.webhooks import events, payloads
from shop.webhooks.models import EventType
from shop.webhooks.outbox import Event, Outbox


def order_changed(outbox: Outbox, change: Change, before: events.Standing) -> None:
    wanted = [each for each in events.happenings(change, before) if outbox.wants(each.type)]
    moves = StockMove.objects.filter(order=change.order.pk, pk__gt=before.last_move)
    outbox.put([*_about_order(change.order.pk, wanted), *_about_stock(outbox, moves)])


def stock_counted(outbox: Outbox, moves: Sequence[int]) -> None:
    outbox.put(_about_stock(outbox, StockMove.objects.filter(pk__in=moves)))


def products_changed(outbox: Outbox, ids: Sequence[int]) -> None:
    """Only ids are stored: to describe each product here would slow an import several times."""
    new = index.unseen(ids)
    outbox.put(
        Event(EventType.PRODUCT_CREATED if pk in new else EventType.PRODUCT_CHANGED, product=pk)
        for pk in ids
    )


def product_deleted(outbox: Outbox, product: Product) -> None:
    if outbox.wants(EventType.PRODUCT_DELETED):
        data = {"product": payloads.DeletedProductSerializer(product).data}
        outbox.put([Event(EventType.PRODUCT_DELETED, data, product=product.pk)])


def _about_order(pk: int, happenings: list[events.Happening]) -> Iterator[Event]:
    if not happenings:
        return
    order = payloads.order(pk)
    parts: dict[str, list[dict[str, Any]]] = {
        "parcel": order["parcels"],
        "return": order["returns"],
        "refund": [refund for payment in order["payments"] for refund in payment["refunds"]],
    }
    for each in happenings:
        if not each.part:
            yield Event(each.type, {"order": order}, order=pk)
        # A refund that was announced may have been undone with a savepoint.
        elif part := next((row for row in parts[each.part] if row["id"] == each.pk), None):
            yield Event(each.type, {each.part: part, "order": order}, order=pk)


def _about_stock(outbox: Outbox, moves: QuerySet[StockMove]) -> Iterator[Event]:
    if outbox.wants(EventType.STOCK_CHANGED):
        yield from (Event(EventType.STOCK_CHANGED, data) for data in payloads.stock(moves))
