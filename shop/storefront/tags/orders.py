"""An order and its documents."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.conf import settings

from shop.core import money
from shop.orders.models import Document, Order, PastOrder
from shop.pricing.tax import parts
from shop.storefront.tags import register


@register.filter
def order_total(order: Mapping[str, Any]) -> str:
    """A past order may be in another currency."""
    currency = order.get("past", {}).get("currency", "")
    return money.display(int(Decimal(order["total"]).scaleb(money.precision(currency))), currency)


@register.filter
def order_number(order: Mapping[str, Any]) -> str:
    past = order.get("past")
    return PastOrder.shown_number(order["id"], past["reference"]) if past else str(order["id"])


@register.simple_tag
def document_sums(document: Document) -> dict[str, Any]:
    """A document's lines, and their sums in all and for each tax."""
    lines = list(document.lines.all())
    sold = [line for line in lines if not line.gift_card]
    gift_cards = sum(line.total for line in lines if line.gift_card)
    return {
        "lines": lines,
        "levies": parts.levies(portion for line in sold for portion in line.portions),
        "net": document.total - document.tax - gift_cards,
        "gift_cards": gift_cards,
        "currency": settings.SHOP_CURRENCY,
        "discount": sum(line.discount for line in lines),
    }


@register.simple_tag
def stored_order(order: Mapping[str, Any]) -> Order:
    """The row behind an order that the API gave. Never for values that a browser sent."""
    return Order.objects.prefetch_related("lines").get(pk=order["id"])


@register.simple_tag
def stored_past_order(order: Mapping[str, Any]) -> PastOrder:
    return PastOrder.objects.get(pk=order["id"])
