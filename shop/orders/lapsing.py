"""A change that costs more lapses unless the difference is paid in time.

The order goes back to what was paid for. Where it cannot, as after an exchange or once the first
choice has sold out, the newest items are cancelled and refunded so that the rest can ship.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core import serializers
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.jobs import services as jobs
from shop.orders import closing, documents, funds
from shop.orders.changes import Actor, Change, by_variant, changing, listing
from shop.orders.models import Order, OrderLine
from shop.payments import charges
from shop.sales import stock

#: What pricing an order again can alter.
TERMS = (
    *("savings", "includes_tax", "subtotal", "discount", "tax", "total", "credited", "waived"),
    *("shipping_method", "shipping_name", "shipping", "shipping_tax_rate", "shipping_tax"),
    *("shipping_total", "standard_shipping_total"),
    *("taxes", "tax_relief", "shipping_taxes", "shipping_taxed_as_goods"),
    *("shipping_days", "days_count_from", "pickup", "held_back"),
)


@contextmanager
def undoable(change: Change, *, moves: bool = False) -> Iterator[None]:
    """Keep the order as it was paid for, across any number of changes that are unpaid.

    `moves` says that the change is to an address with other tax or shipping.
    """
    order = change.order
    rows = _kept_rows(change)
    if order.status != Order.Status.UNPAID and not order.due:
        rows = _dump([order], fields=[*TERMS, *Order.FIELDS]) + _dump(change.lines)
    order.as_paid = {"rows": rows, "moved": moves or _has_moved(order)} if rows else None
    yield
    if order.as_paid:
        order.as_paid["refunds"] = _refunds(change)


def keep_deadline(change: Change) -> None:
    """Have a deadline for as long as a confirmed order has something due."""
    order = change.order
    if order.status == Order.Status.UNPAID:
        return
    if not order.due or order.on_delivery:
        order.expires = order.as_paid = None
    elif not order.expires:
        _set_deadline(order, funds.time_to_pay(change))


def remind(order_id: int) -> None:
    """Ask for a difference that the first release left with no deadline, and give it one."""
    with changing(order_id, Actor()) as change:
        order, time = change.order, settings.SHOP_TRANSFER_WINDOW
        if order.due and not order.expires:
            change.note(_("%s is still to pay.") % money.display(order.due), _("Still to pay"))
            funds.note_deadline(change, time)
            _set_deadline(order, time)


def lapse(order_id: int) -> datetime | None:
    orders = Order.objects.filter(pk=order_id).exclude(status=Order.Status.UNPAID)
    return closing.when_overdue(orders, _give_up)


def _set_deadline(order: Order, time: timedelta) -> None:
    order.expires = timezone.now() + time
    jobs.schedule(lapse, order.pk, at=order.expires)


def _give_up(change: Change) -> None:
    order = change.order
    unpaid = _("The difference of %s was not paid in time.")
    change.note(unpaid % money.display(order.due), _("Not paid in time"))
    charges.abandon(funds.payments_of(order))
    if rows := _kept_rows(change):
        _restore(change, rows)
    # All at once, since variants are locked before the first credit note takes its number.
    stock.lock(_taken(change.lines))
    for line in sorted(change.lines, key=_blame, reverse=True):
        if order.due > 0:
            closing.cancel_unshipped(change, [line], _("The difference was not paid"))
    funds.balance(change)
    order.expires = None


def _blame(line: OrderLine) -> tuple[bool, int]:
    """A replacement that cost more is the likeliest cause of a difference, then the newest line."""
    return bool(line.replaces_id) and line.total > line.trade_in, line.pk


def _restore(change: Change, rows: list[dict[str, object]]) -> None:
    """Changes nothing if the items that were paid for can no longer be had."""
    order = change.order
    paid, *lines = _load(rows)
    moves = _taken(change.lines)
    moves.subtract(_taken(lines))
    variants = stock.lock(moves)
    try:
        if variants.keys() != moves.keys():
            raise ShopError("not_for_sale", "")
        with transaction.atomic():
            stock.move({variants[pk]: count for pk, count in moves.items()}, order.pk)
    except ShopError:
        change.note(_("What you first chose is no longer in stock."))
        return
    # A street that was corrected since costs nothing, and stays corrected.
    for name in (*TERMS, *(Order.FIELDS if _has_moved(order) else ())):
        setattr(order, name, getattr(paid, name))
    change.replace_lines(lines)
    documents.reissue(order, lines)
    change.subject, change.email = _("Change undone"), "order_changed"
    change.note(_("The change is undone, and there is nothing more to pay."))
    names = {"items": listing(change.to_ship), "address": ", ".join(order.postal_lines())}
    change.note(_("We will send %(items)s to: %(address)s.") % names, mailed="")


def _dump(instances: list[Any], **options: Any) -> list[dict[str, object]]:
    return list(json.loads(serializers.serialize("json", instances, **options)))


def _load(rows: list[dict[str, object]]) -> list[Any]:
    return [each.object for each in serializers.deserialize("python", rows, ignorenonexistent=True)]


def _kept_rows(change: Change) -> list[dict[str, object]]:
    """None are of use once staff have refunded something since, which going back would undo."""
    kept = change.order.as_paid
    return kept["rows"] if kept and kept["refunds"] == _refunds(change) else []


def _has_moved(order: Order) -> bool:
    return bool(order.as_paid and order.as_paid.get("moved"))


def _refunds(change: Change) -> list[int]:
    return [change.order.credited, sum(line.cancelled for line in change.lines)]


def _taken(lines: list[OrderLine]) -> Counter[int]:
    """The units that are out of stock for these lines, by variant."""
    return by_variant({line: line.quantity - line.restocked for line in lines})
