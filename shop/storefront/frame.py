"""What surrounds every page: the shop's name, its menus and the cart's count."""

from dataclasses import dataclass
from functools import cache as memo
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.models import Shop
from shop.sales.categories import Tree
from shop.sales.models import Category
from shop.support import policies
from shop.support.models import Policy

KEY = "storefront:frame"
#: An edit in the admin shows at once. This bounds the wait for one made by another process.
KEPT_SECONDS = 30
MENU_LENGTH = 8


@dataclass(frozen=True)
class Frame:
    shop: Shop
    tree: Tree
    policies: list[Policy]

    @property
    def menu(self) -> list[Category]:
        return self.tree.children(None)[:MENU_LENGTH]

    @property
    def terms(self) -> Policy | None:
        return next((each for each in self.policies if each.slug == "terms"), None)


def current() -> Frame:
    if (frame := cache.get(KEY)) is None:
        frame = Frame(Shop.current(), Tree(), list(policies.published().defer("body")))
        cache.set(KEY, frame, KEPT_SECONDS)
    return frame  # type: ignore[no-any-return]


def forget() -> None:
    cache.delete(KEY)


def context(request: HttpRequest) -> dict[str, Any]:
    """The context processor. It is lazy, so the admin's pages pay nothing for it."""
    return {
        "frame": SimpleLazyObject(current),
        "cart_count": memo(lambda: carts.count(Shopper.of(request))),
    }
