"""Every change of stock, each recorded as a move. A variant whose stock is None is not tracked."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from shop.core import bulk
from shop.core.errors import Invalid, ShopError
from shop.sales import stock_alerts
from shop.sales.models import StockMove, Variant

#: Sent with the ids of the `moves` of a count, in its transaction. Other moves are an order's.
counted = Signal()


def lock(ids: Iterable[int]) -> dict[int, Variant]:
    """Variants with their products, locked in the one order that rules out deadlocks."""
    return {variant.pk: variant for variant in _locked(ids).select_related("product")}


def require(variant: Variant, quantity: int) -> None:
    """Refuse unless that many can be bought now."""
    names = {"item": variant, "stock": variant.stock}
    if not variant.for_sale:
        raise ShopError("not_for_sale", _("%(item)s is no longer sold. Choose another.") % names)
    if variant.limit == 0:
        raise ShopError("out_of_stock", _("%(item)s is sold out. Choose another.") % names)
    if variant.limit is not None and quantity > variant.limit:
        raise ShopError("out_of_stock", _("Only %(stock)s of %(item)s left. Choose fewer.") % names)


def delay(variant: Variant, quantity: int = 1) -> str:
    """What a shopper must know before buying that many. Empty unless some are on backorder."""
    if not (variant.backorders and (lacking := variant.lacks(quantity))):
        return ""
    if lacking == quantity and variant.ships_on:
        return _("On backorder: we expect to ship it on %s.") % date_format(variant.ships_on)
    if lacking == quantity:
        return _("On backorder: it ships later, when more come in.")
    message = _("Only %s in stock. The rest is on backorder, and ships when more come in.")
    return message % variant.stock


def check_level(level: int | None, backorders: bool, field: str = "stock") -> None:
    if level is not None and level < 0 and not backorders:
        message = _(
            "That leaves %s owed, which only a variant that keeps selling when out of stock can "
            "be. To take no more orders for it, take it off sale."
        )
        raise Invalid("stock_owed", message % -level, field=field)


def move(changes: Mapping[Variant, int], order: int) -> None:
    """Take units for an order (negative) or put them back. The variants come from `lock`."""
    moves = []
    for variant, change in changes.items():
        if change < 0:
            require(variant, -change)
        reason = StockMove.Reason.SOLD if change < 0 else StockMove.Reason.PUT_BACK
        if variant.stock is None:
            reason = StockMove.Reason.UNTRACKED
        else:
            variant.stock += change
        if change:
            moves.append(
                {"variant_id": variant.pk, "change": change, "reason": reason.value, "order": order}
            )
    _record(moves, {variant.pk: variant.stock for variant in changes})


def put_back(quantities: Mapping[int, int], order: int) -> None:
    """Return an order's units to the shelf, by variant id."""
    move({variant: quantities[pk] for pk, variant in lock(quantities).items()}, order)


@transaction.atomic
def count(levels: Mapping[int, int | None], note: str = "") -> None:
    """Set what is on the shelf and not yet sold, by variant id. None ends tracking.

    A gift card is never tracked.
    """
    rows = _locked(levels).values_list("pk", "stock", "product__is_gift_card")
    levels = {pk: None if is_gift_card else levels[pk] for pk, _had, is_gift_card in rows}
    reason = StockMove.Reason.COUNTED.value
    moves = [
        {"variant_id": pk, "change": (levels[pk] or 0) - (had or 0), "reason": reason, "note": note}
        for pk, had, _is_gift_card in rows
        if levels[pk] != had
    ]
    if ids := _record(moves, levels):
        counted.send(None, moves=ids)


def _locked(ids: Iterable[int]) -> QuerySet[Variant]:
    rows = Variant.objects.select_for_update(of=["self"], no_key=True)
    return rows.filter(pk__in=list(ids)).order_by("pk")


def _record(moves: list[dict[str, Any]], levels: Mapping[int, int | None]) -> list[int]:
    ids = []
    if moves:
        # `bulk_update` writes the same, and takes longer to build it than the database to run it.
        with connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {Variant._meta.db_table} SET stock = %s WHERE id = %s",
                [(levels[each["variant_id"]], each["variant_id"]) for each in moves],
            )
        ids = bulk.create(StockMove, moves)
    # A sale takes units, so a checkout asks nothing here. Ending tracking moves none.
    if risen := [each["variant_id"] for each in moves if each["change"] >= 0]:
        stock_alerts.send_soon(variant__in=risen)
    return ids
