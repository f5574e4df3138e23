"""What an order's lines could be swapped for."""

from collections import defaultdict
from collections.abc import Iterable

from shop.sales.models import Product, Variant


def in_stock(product_ids: Iterable[int]) -> dict[int, list[Variant]]:
    """The variants that can be had now, by product, in one query."""
    found = defaultdict(list)
    for variant in Variant.objects.filter(
        product__in=set(product_ids), product__status=Product.Status.ACTIVE, is_active=True
    ).exclude(stock=0):
        found[variant.product_id].append(variant)
    return found
