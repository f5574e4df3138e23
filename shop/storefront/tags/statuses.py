"""How the status of an order, a parcel, a payment or a return reads."""

from collections.abc import Mapping
from typing import Any

from django.utils.html import format_html

from shop.deposits.models import Entry
from shop.orders.models import Document, Event, Order, Parcel
from shop.orders.models.orders import AT_PICKUP
from shop.payments.models import Status
from shop.refunds.models import Return
from shop.storefront.tags import register

CHOICES: dict[str, list[tuple[str, Any]]] = {
    "order": [*Order.Status.choices, *Order.Outcome.choices],
    "parcel": Parcel.Status.choices,
    "payment": Status.choices,
    "return": Return.Status.choices,
    "return_kind": Return.Kind.choices,
    "document": Document.Kind.choices,
    "entry": Entry.Kind.choices,
    "role": Event.Role.choices,
}
CHOICES["pickup"] = [*CHOICES["order"], *CHOICES["parcel"], *AT_PICKUP.items()]
STAGES = ["confirmed", "preparing", "shipped", "delivered"]
TONES = {
    **dict.fromkeys(["delivered", "succeeded", "received"], "good"),
    **dict.fromkeys(["unpaid", "pending", "delayed", "requested"], "warn"),
    **dict.fromkeys(["failed", "rejected"], "bad"),
    **dict.fromkeys(["cancelled", "expired", "returned", "refunded"], "quiet"),
}


@register.filter
def label(value: str, kind: str) -> str:
    return str(dict(CHOICES[kind])[value])


@register.filter
def badge(status: str, kind: str) -> str:
    tone = TONES.get(status, "info")
    return format_html('<span class="badge badge--{}">{}</span>', tone, label(status, kind))


@register.filter
def standing(order: Mapping[str, Any]) -> str:
    """What an order reads as: its outcome, if it has one, or else its status."""
    return str(order.get("outcome") or order["status"])


@register.filter
def order_badge(order: Mapping[str, Any]) -> str:
    return badge(standing(order), "pickup" if order.get("is_pickup") else "order")


@register.filter
def stages(status: str, is_pickup: bool = False) -> list[tuple[str, bool, bool]]:
    """An order's way to the door: each stage, whether it is reached, and whether it is the last."""
    here = Order.Status.SHIPPED if status == Order.Status.PARTLY_SHIPPED else status
    if here not in STAGES:
        return []
    at, kind = STAGES.index(here), "pickup" if is_pickup else "order"
    return [(label(each, kind), n <= at, n == at) for n, each in enumerate(STAGES)]


@register.filter
def is_open(request: Mapping[str, Any]) -> bool:
    return request["status"] in Return.OPEN
