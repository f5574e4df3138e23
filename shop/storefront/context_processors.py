from functools import cache
from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.storefront import layout


def storefront(request: HttpRequest) -> dict[str, Any]:
    """Lazy, so that the admin's pages pay nothing for it."""
    return {
        "layout": SimpleLazyObject(layout.current),
        "cart_count": cache(lambda: carts.count(Shopper.of(request))),
    }
