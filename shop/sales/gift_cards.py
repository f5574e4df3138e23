"""A product that is a gift card is worth its price, and never runs out."""

from collections.abc import Iterable

from shop.sales import stock
from shop.sales.models import Product, Variant


def drop_stock_and_sales(products: Iterable[Product]) -> None:
    """However they came by them: from a form or a file, or from before they were gift cards."""
    if ids := [product.pk for product in products if product.is_gift_card]:
        variants = Variant.objects.filter(product__in=ids)
        stock.count(dict.fromkeys(variants.values_list("pk", flat=True)))
        variants.update(sale_price=None, sale_starts=None, sale_ends=None)
