"""The header's and the footer's menus, as pages draw them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from shop.content import links
from shop.content.links import FIXED, Link
from shop.content.models import CONTACT, Menu, MenuLink, Page
from shop.sales.categories import Tree

MAX_LINKS = 200
#: The header reaches the rest.
_CATEGORIES_IN_FOOTER = 6


def current(tree: Tree, pages: Sequence[Page]) -> dict[str, list[Link]]:
    """By place: the owner's menu or, while none of its links shows, the standard one."""
    rows = links.with_targets(MenuLink.objects.select_related("menu"))
    return {
        place: [*_nested([row for row in rows if row.menu.place == place])]
        or standard(place, tree, pages)
        for place in Menu.Place.values
    }


def standard(place: str, tree: Tree, pages: Sequence[Page]) -> list[Link]:
    everything, tops = _fixed("/products/"), tree.children(None)
    if place == Menu.Place.HEADER:
        return [everything, *(links.to(x, [*map(links.to, tree.children(x))]) for x in tops)]
    about = [links.to(page) for page in pages if page.handle != CONTACT]
    return [
        Link(_("Shop"), "", [*map(links.to, tops[:_CATEGORIES_IN_FOOTER]), everything]),
        Link(_("About"), "", [*about, _fixed(f"/pages/{CONTACT}/")]),
    ]


def columns(menu: Sequence[Link]) -> Iterator[Link]:
    """For the footer. Links that stand alone, one after another, share a column."""
    for has_children, run in groupby(menu, lambda link: bool(link.children)):
        alike = [*run]
        yield from alike if has_children else [Link(_("Links"), "", alike)]


@transaction.atomic
def fill(menu: Menu, drawn: Sequence[Link]) -> None:
    """Store these links after the menu's own. One that bears its target's name goes on doing so."""
    flat = [(each, each is not top) for top in drawn for each in (top, *top.children)]
    if len(flat) > MAX_LINKS:
        flat = [(top, False) for top in drawn][:MAX_LINKS]
    for position, (link, is_nested) in enumerate(flat, menu.links.count()):
        row = MenuLink(menu=menu, is_nested=is_nested, position=position)
        links.point(row, link.url)
        if link.label != (str(row.target) if row.target else FIXED.get(row.address)):
            row.label = str(link.label)
        row.save()


def _fixed(url: str) -> Link:
    return Link(FIXED[url], url)


def _nested(rows: list[MenuLink]) -> Iterator[Link]:
    """Links under one that has gone stay: under its label if it has one, or else in its place."""
    families: list[list[MenuLink]] = []
    for row in rows:
        if not (row.is_nested and families):
            families.append([])
        families[-1].append(row)
    for top, *rest in families:
        below = [link for row in rest if (link := links.of(row, row.label))]
        if link := links.of(top, top.label):
            yield Link(link.label, link.url, below)
        elif top.label and below:
            yield Link(top.label, "", below)
        else:
            yield from below
