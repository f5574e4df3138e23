"""The home page's sections. What they are changes seldom, and their products' prices often."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery
from django.utils import timezone

from shop.content import links
from shop.content.links import Link
from shop.content.models import MAX_ITEMS, Section, SectionItem
from shop.sales import browsing
from shop.sales.browsing import Listing
from shop.sales.categories import Tree
from shop.sales.models import Category, Picture, Product
from shop.sales.selection import Filters, Selection, Sort

Kind = Section.Kind

MAX_SECTIONS = 25
#: The products that stand in for a hero's picture.
COLLAGE = 3
#: Of the top categories, where the owner has chosen none.
_TOP_CATEGORIES = 12
#: The collage is taken from the end of these, so that a full shop shows no product twice.
_FOR_COLLAGE = 15


@dataclass(frozen=True)
class Part:
    """A section, with what it shows."""

    section: Section
    button: Link | None = None
    #: Each with the address of its picture.
    categories: Sequence[tuple[Category, str]] = ()
    chosen: Sequence[int] = ()
    rows: Sequence[Listing] = ()


def standard() -> list[Section]:
    """What the page shows until the owner makes their own."""
    kinds = [Kind.HERO, Kind.CATEGORIES, Kind.NEWEST, Kind.PROMISES]
    return [Section(kind=kind, count=12, position=at) for at, kind in enumerate(kinds)]


@transaction.atomic
def adopt_standard() -> None:
    if not Section.objects.exists():
        for section in standard():
            section.save()


def next_position() -> int:
    last: int = Section.objects.aggregate(last=Max("position", default=-1))["last"]
    return last + 1


def plan(tree: Tree) -> list[Part]:
    """All but the products, in a fixed number of queries."""
    stored = links.with_targets(Section.objects.filter(is_shown=True).select_related("category"))
    sections = list(stored) or standard()
    by_id, tops = {each.pk: each for each in tree.all}, tree.children(None)[:_TOP_CATEGORIES]
    products, categories = defaultdict(list), defaultdict(list)
    for section, product, category in SectionItem.objects.values_list(
        "section", "product", "category"
    ):
        if product:
            products[section].append(product)
        elif category in by_id:
            categories[section].append(by_id[category])
    tiles = {x.pk: categories[x.pk] or tops for x in sections if x.kind == Kind.CATEGORIES}
    covers = _covers(tree, {category for each in tiles.values() for category in each})

    def part(section: Section) -> Part:
        shown = tiles[section.pk] if section.kind == Kind.CATEGORIES else []
        # Unasked, a tile is worth showing only for its picture.
        pictured = [(x, covers[x]) for x in shown if covers[x] or categories[section.pk]]
        return Part(section, links.of(section, section.button), pictured, products[section.pk])

    return [*map(part, sections)]


def with_products(parts: Sequence[Part]) -> list[Part]:
    """Prices and stock as they are now: one query for all, and a look at each category's newest."""
    now = timezone.now()

    @cache
    def newest(category: str) -> list[int]:
        listed = Selection(Filters(category=category, in_stock=True), None, now)
        return listed.ids(Sort.NEWEST, 0, MAX_ITEMS)

    def wanted(part: Part) -> Sequence[int]:
        section = part.section
        if section.kind == Kind.HERO and not section.picture:
            return newest("")[:_FOR_COLLAGE]
        if section.kind == Kind.NEWEST:
            return newest(section.category.slug if section.category else "")[: section.count]
        return part.chosen

    ids = [*map(wanted, parts)]
    found = {row.id: row for row in browsing.listings([*{pk for each in ids for pk in each}])}

    def filled(part: Part, own: Sequence[int]) -> Part:
        rows = [found[pk] for pk in dict.fromkeys(own) if pk in found]
        if part.section.kind == Kind.HERO:
            rows = [row for row in rows if row.picture][-COLLAGE:]
        return replace(part, rows=rows)

    return [*map(filled, parts, ids)]


def _covers(tree: Tree, categories: set[Category]) -> dict[Category, str]:
    """Each one's own picture, or else that of a product in it."""
    within = {x: tree.with_descendants([x.pk]) for x in categories if not x.picture}
    members = Product.categories.through.objects.filter(
        category=OuterRef("pk"),
        product__status=Product.Status.ACTIVE,
        product__summary__picture__isnull=False,
    )
    first = Subquery(members.order_by("pk").values("product__summary__picture")[:1])
    sought = Category.objects.filter(pk__in=set[int]().union(*within.values())).order_by()
    ids = dict(sought.annotate(cover=first).exclude(cover=None).values_list("pk", "cover"))
    best = {x: min((ids[pk] for pk in own & ids.keys()), default=0) for x, own in within.items()}
    urls = {each.pk: each.url for each in Picture.objects.filter(pk__in=best.values())}
    return {x: x.picture.url if x.picture else urls.get(best[x], "") for x in categories}
