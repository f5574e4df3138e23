"""What a customer can do with an order now, for pages and cards to offer."""

from collections.abc import Iterable, Mapping

from shop.orders.models import Order, Parcel
from shop.refunds.quotes import beyond_goods
from shop.refunds.requests import withdrawal_obstacle

ACTIONS = ["pay", "change", "cancel", "confirm_receipt", "return", "exchange", "withdraw"]


def available(order: Order, parcels: Iterable[Parcel], returnable: Mapping[int, int]) -> list[str]:
    """Some of `ACTIONS`. "change" covers the address, the variants and the way of paying."""
    is_live = not order.outcome
    # Once all is back, withdrawing still gives the delivery and the fees back.
    can_gain = is_live or bool(order.owed and beyond_goods(order, order.lines.all()))
    can_return = is_live and any(returnable.values())
    possible = {
        "pay": order.due > 0,
        "change": order.is_open_to_change,
        "cancel": order.is_open_to_change,
        "confirm_receipt": is_live and any(parcel.is_awaited for parcel in parcels),
        "return": can_return,
        "exchange": can_return,
        # While an order can be cancelled, that is the same thing by its everyday name.
        "withdraw": can_gain and not order.is_open_to_change and not withdrawal_obstacle(order),
    }
    return [action for action in ACTIONS if possible[action]]
