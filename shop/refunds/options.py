"""What a customer can do with an order now, for pages and cards to offer."""

from collections.abc import Iterable, Mapping

from shop.orders.models import Order, Parcel
from shop.refunds.requests import withdrawal_obstacle

ACTIONS = ["pay", "change", "cancel", "confirm_receipt", "return", "exchange", "withdraw"]


def available(order: Order, parcels: Iterable[Parcel], returnable: Mapping[int, int]) -> list[str]:
    """Some of `ACTIONS`. "change" covers the address, the variants and the way of paying."""
    possible = {
        "pay": order.due > 0,
        "change": order.is_open_to_change,
        "cancel": order.is_open_to_change,
        "confirm_receipt": any(not parcel.delivered for parcel in parcels),
        "return": any(returnable.values()),
        "exchange": any(returnable.values()),
        # While an order can be cancelled, that is the same thing by its everyday name.
        "withdraw": not order.is_open_to_change and not withdrawal_obstacle(order),
    }
    return [action for action in ACTIONS if possible[action]]
