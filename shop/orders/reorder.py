"""Buying the same again."""

from collections import Counter

from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.errors import ShopError
from shop.orders.models import Order


def reorder(shopper: Shopper, order: Order) -> list[str]:
    """Put an order's items in the cart, at today's prices, and say which cannot be had."""
    quantities: Counter[int] = Counter()
    for line in order.lines.all():
        quantities[line.variant_id] += line.quantity - line.returned
    if not +quantities:
        raise ShopError("all_returned", _("All of it was returned. Choose from the catalogue."))
    return carts.add_what_fits(shopper, +quantities)
