"""What surrounds every page: the shop's name, its look, its menus and its policies."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from uuid import uuid4

from django.core.cache import cache

from shop.content import analytics, home, links, menus, pages, policies, styles
from shop.content.links import Link
from shop.content.models import CONTACT, Look, Menu, Page, Policy
from shop.core.models import Shop
from shop.sales.categories import Tree

KEY = "storefront:layout"
#: An edit shows at once wherever the cache is shared. Without Redis, a command's waits this long.
KEPT_SECONDS = 30


@dataclass(frozen=True)
class Layout:
    """Each process keeps one, and reads each part of it when a page first needs that."""

    shop: Shop
    tree: Tree
    policies: list[Policy]

    @cached_property
    def pages(self) -> list[Page]:
        return list(pages.published().only("title", "handle"))

    @cached_property
    def look(self) -> Look:
        return links.with_targets(Look.objects.all()).first() or Look()

    @cached_property
    def stylesheet(self) -> str:
        return styles.url(self.shop.colour, self.look)

    @cached_property
    def announcement(self) -> Link | None:
        words = self.look.announcement
        return links.of(self.look, words) or Link(words, "") if words else None

    @cached_property
    def analytics(self) -> analytics.Snippet:
        return analytics.current()

    @cached_property
    def home(self) -> list[home.Part]:
        return home.plan(self.tree)

    @cached_property
    def _menus(self) -> dict[str, list[Link]]:
        return menus.current(self.tree, self.pages)

    @property
    def header_menu(self) -> list[Link]:
        return self._menus[Menu.Place.HEADER]

    @property
    def footer_columns(self) -> list[Link]:
        return list(menus.columns(self._menus[Menu.Place.FOOTER]))

    @cached_property
    def footer_has_contact(self) -> bool:
        urls = (each.url for top in self.footer_columns for each in (top, *top.children))
        return f"/pages/{CONTACT}/" in urls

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
