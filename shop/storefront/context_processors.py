"""What surrounds every page: the shop's name, its menus and the cart's count."""

from dataclasses import dataclass
from functools import cache as memo
from functools import lru_cache
from typing import Any
from uuid import uuid4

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
    # The cache holds only a stamp: unpickling the categories took longer than a product's queries.
    return _read(cache.get_or_set(KEY, uuid4, KEPT_SECONDS))


@lru_cache(maxsize=1)
def _read(_stamp: object) -> Frame:
    return Frame(Shop.current(), Tree(), list(policies.published().defer("body")))


def forget() -> None:
    cache.delete(KEY)


def context(request: HttpRequest) -> dict[str, Any]:
    """The context processor. It is lazy, so the admin's pages pay nothing for it."""
    return {
        "frame": SimpleLazyObject(current),
        "cart_count": memo(lambda: carts.count(Shopper.of(request))),
    }
