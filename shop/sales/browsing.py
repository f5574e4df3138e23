"""The catalogue as buyers see it, on pages and through the API. Drafts never show."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, NotFound
from shop.core.money import Money
from shop.sales import hints, options, plans
from shop.sales.models import (
    Category,
    Picture,
    Product,
    Variant,
    picture_url,
    price_at,
    product_url,
    struck_out,
)
from shop.sales.plans import Sort
from shop.sales.search import counts, questions
from shop.sales.search.entries import category_term
from shop.sales.search.matching import Search
from shop.sales.selection import Facets, Filters, Selection

__all__ = ["Detail", "Facets", "Filters", "Listing", "Page", "Sort", "browse", "detail"]

MAX_QUERY = 500
MAX_CHOICES = 50
MAX_OFFSET = 10**7

_SLUG = re.compile(r"[-\w]{1,255}")


@dataclass(frozen=True, slots=True)
class Listing:
    """A product in a list. Prices and stock are those of the variants that pass the filters."""

    id: int
    name: str
    url: str
    brand: str
    picture: str
    price: Money
    max_price: Money
    #: What `price` was, if it is a sale price.
    regular_price: Money | None
    in_stock: bool
    #: The variant's id, if the product has only one.
    variant: int | None


@dataclass(frozen=True)
class Page:
    rows: list[Listing]
    has_next: bool
    #: What the buyer should know about the rows: a corrected word, near misses, why none.
    note: str
    _selection: Selection | None = None

    def facets(self) -> Facets:
        return self._selection.widened().facets() if self._selection else Facets({}, None, None)


@dataclass(frozen=True)
class Detail:
    product: Product
    variants: list[Variant]
    pictures: list[Picture]

    @property
    def options(self) -> dict[str, list[str]]:
        return options.gather(variant.options for variant in self.variants)


def browse(filters: Filters, sort: Sort = Sort.RELEVANCE, offset: int = 0, limit: int = 20) -> Page:
    """One page of products. With no words to rank by, the newest come first."""
    _check(filters)
    filters = _with_spoken_prices(filters)
    search = Search(filters.q)
    terms = search.terms.union(*(need.terms for need in filters.needs))
    now = timezone.now()
    sales = now if filters.on_sale else None
    counted = counts.count(terms, search.spellings, filters.prices, sales)
    if filters.category and category_term(filters.category) not in counted.terms:
        _require_category(filters.category)

    offset = min(max(offset, 0), MAX_OFFSET)
    selections = [
        Selection(filters, match, counted, Sort(sort), now) for match in search.matches(counted)
    ]
    for selection in selections:
        rows = _rows(selection, offset, limit + 1)
        # An empty page may only lie past the end of this reading's results.
        if rows or (offset and selection is not selections[-1] and selection.exists()):
            return Page(rows[:limit], len(rows) > limit, selection.match.note, selection)
    if not selections:
        return Page([], False, search.note)
    # Past the last page, neither the words nor the filters are to blame.
    note = "" if offset else hints.blame_filters(selections) or search.note
    return Page([], False, note, selections[-1])


def detail(*, pk: int | None = None, handle: str = "") -> Detail:
    """A product that is on sale, by its id or its handle."""
    can_exist = (
        _SLUG.fullmatch(handle) if pk is None else 0 < pk <= models.BigIntegerField.MAX_BIGINT
    )
    named = Product.objects.filter(Q(handle=handle) if pk is None else Q(pk=pk))
    product = named.filter(status=Product.Status.ACTIVE).first() if can_exist else None
    if not product or not (variants := list(product.variants.filter(is_active=True))):
        raise NotFound(_("No such product is on sale. Search for it by name."))
    return Detail(product, variants, list(product.pictures.all()))


def _check(filters: Filters) -> None:
    if len(filters.q) > MAX_QUERY:
        raise Invalid("query_too_long", _("Search with at most 500 characters."), field="q")
    if sum(map(len, filters.options.values())) > MAX_CHOICES:
        raise Invalid("too_many_options", _("Choose at most 50 options."), field="options")
    if filters.category and not _SLUG.fullmatch(filters.category):
        raise _unknown_category()


def _require_category(slug: str) -> None:
    if not Category.objects.filter(slug=slug).exists():
        raise _unknown_category()


def _unknown_category() -> Invalid:
    message = _("No category has that slug. Leave it out, or take one from the list of categories.")
    return Invalid("unknown_category", message, field="category")


def _with_spoken_prices(filters: Filters) -> Filters:
    """Asking for "a lamp under $50" searches and filters. A filter set outright wins."""
    text, low, high = questions.price_bounds(filters.q)
    text, on_sale = questions.asks_for_sale(text)
    if low is None and high is None and not on_sale:
        return filters
    return replace(
        filters,
        q=text,
        on_sale=filters.on_sale or on_sale,
        min_price=low if filters.min_price is None else filters.min_price,
        max_price=high if filters.max_price is None else filters.max_price,
    )


def _rows(selection: Selection, offset: int, limit: int) -> list[Listing]:
    if shortlist := selection.shortlisted(offset + limit):
        best, is_all = shortlist
        if len(rows := _listings(best, offset, limit)) == limit or is_all:
            return rows
    return _listings(selection, offset, limit)


def _listings(selection: Selection, offset: int, limit: int) -> list[Listing]:
    rows = plans.variants(selection.plan, range(offset, offset + limit))
    listings = []
    for product, group in groupby(rows, key=itemgetter(slice(7))):
        pk, name, handle, brand, *picture = product
        variants = [row[7:] for row in group]
        offers = [
            (price_at(selection.now, regular, *sale), regular, compare_at or 0, stock != 0)
            for _id, passed, stock, regular, compare_at, *sale in variants
            if passed
        ]
        if not offers:
            continue
        price, regular, compare_at, _in_stock = min(offers)
        listings.append(
            Listing(
                id=pk,
                name=name,
                url=product_url(handle),
                brand=brand,
                picture=picture_url(*picture),
                price=price,
                max_price=max(offers)[0],
                regular_price=struck_out(price, regular, compare_at),
                in_stock=any(in_stock for *_prices, in_stock in offers),
                variant=variants[0][0] if len(variants) == 1 else None,
            )
        )
    return listings
