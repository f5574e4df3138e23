"""The header's and the footer's menus, as pages draw them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from shop.sales.categories import Tree


@dataclass(frozen=True)
class Link:
    label: object
    #: Empty for a heading, which only holds other links.
    url: str
    children: Sequence["Link"] = ()


def default_header(tree: Tree) -> list[Link]:
    """Every top category, with those directly below it."""
    links = [Link(_("All products"), "/products/")]
    for top in tree.children(None):
        below = [Link(each.name, each.get_absolute_url()) for each in tree.children(top)]
        links.append(Link(top.name, top.get_absolute_url(), below))
    return links
