"""What surrounds every page: the shop's name, its menus and its policies."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import uuid4

from django.core.cache import cache

from shop.content import menus, policies
from shop.content.models import Policy
from shop.core.models import Shop
from shop.sales.categories import Tree
from shop.sales.models import Category

KEY = "storefront:layout"
#: An edit in the admin shows at once. This bounds the wait for one made by another process.
KEPT_SECONDS = 30
MENU_LENGTH = 8


@dataclass(frozen=True)
class Layout:
    shop: Shop
    tree: Tree
    policies: list[Policy]

    @property
    def menu(self) -> list[Category]:
        return self.tree.children(None)[:MENU_LENGTH]

    @cached_property
    def header_menu(self) -> list[menus.Link]:
        return menus.default_header(self.tree)

    @property
    def terms(self) -> Policy | None:
        return next((each for each in self.policies if each.slug == "terms"), None)


def current() -> Layout:
    # The cache holds only a stamp: unpickling the categories took longer than a product's queries.
    return _read(cache.get_or_set(KEY, uuid4, KEPT_SECONDS))


@lru_cache(maxsize=1)
def _read(_stamp: object) -> Layout:
    return Layout(Shop.current(), Tree(), list(policies.published().defer("body")))


def forget() -> None:
    cache.delete(KEY)
