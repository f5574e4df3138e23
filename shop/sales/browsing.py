"""The catalogue as buyers see it, on pages and through the API. Drafts never show."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q, Value
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, NotFound
from shop.core.money import Money, portion
from shop.sales import hints, options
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
from shop.sales.pictures import gallery
from shop.sales.pictures.gallery import Gallery
from shop.sales.search import fulltext, products, sentences, words
from shop.sales.search.products import Matches
from shop.sales.search.sentences import Sentence
from shop.sales.selection import Filters, Selection, Sort

__all__ = ["Detail", "Filters", "Listing", "Outcome", "Page", "Sort", "browse", "detail"]

#: Results are counted up to this many.
MAX_COUNTED = fulltext.MANY
MAX_QUERY = 500
MAX_CHOICES = 50
MAX_OFFSET = 10**7

_PICTURE = [f"product__summary__picture__{name}" for name in ("sized", "file", "link")]
#: What a list reads of each variant. The first two give their order.
_COLUMNS = (
    *("position", "pk", "product_id", "picture_id", "stock", "backorders", "passes"),
    *("regular_price", "compare_at_price", "sale_price", "sale_starts", "sale_ends"),
    *(f"product__{name}" for name in ("name", "handle", "brand", "markdowns")),
    *(f"product__summary__{name}" for name in ("reviews", "stars", "category", "blurb")),
    *_PICTURE,
)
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
    #: The variant that the filters and the words single out, of several. `url` and `picture`
    #: are then its own.
    matched: int | None = None
    #: The public reviews, and all their stars.
    reviews: int = 0
    stars: int = 0
    category: str = ""
    #: How its description starts.
    summary: str = ""

    @property
    def rating(self) -> Decimal | None:
        return average_rating(self.stars, self.reviews)


class Outcome(StrEnum):
    FOUND = "found"
    #: A word, a colour or a size that was asked for is missing.
    NEAR = "near"
    NONE = "none"


@dataclass(frozen=True)
class Page:
    rows: list[Listing]
    has_next: bool
    #: What the buyer should know about the rows: a corrected word, near misses, why none.
    note: str
    outcome: Outcome = Outcome.FOUND
    _selection: Selection | None = None
    #: What a further filter would narrow.
    _fitting: Selection | None = None

    def count(self) -> int:
        """The products on all pages, up to `MAX_COUNTED`."""
        is_empty = self.outcome == Outcome.NONE
        return self._selection.count() if self._selection and not is_empty else 0

    def facets(self) -> dict[str, list[str]]:
        """What the list can be narrowed by, whichever options are chosen now."""
        return self._fitting.widened().suiting_facets() if self._fitting else {}


@dataclass(frozen=True)
class Detail:
    product: Product
    variants: list[Variant]
    pictures: list[Picture]

    @property
    def options(self) -> dict[str, list[str]]:
        return options.gather(variant.options for variant in self.variants)

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self.pictures)

    @cached_property
    def usual(self) -> Variant:
        """What it opens on, unless another is asked for: one in stock that looks like its tile."""
        first = next(iter(self.pictures), None)
        return max(
            self.variants,
            key=lambda each: (not each.lacks(), each.in_stock, self.gallery.of(each) == first),
        )


def browse(filters: Filters, sort: Sort = Sort.RELEVANCE, offset: int = 0, limit: int = 20) -> Page:
    """One page of products. With no words to rank by, the newest come first."""
    _check(filters)
    sentence = products.read(filters.q)
    filters, found = _with_spoken(filters, sentence), products.find(filters.q, sentence)
    sort = Sort(sentence.order if sentence.order and sort == Sort.RELEVANCE else sort)
    given, now = None if filters.ids is None else Matches(list(filters.ids)), timezone.now()
    selection = fitting = Selection(filters, found.fitting or given, now)
    notes = [found.corrections, found.shortfall]
    outcome = Outcome.NEAR if found.all and found.shortfall else Outcome.FOUND
    if sentence.size and found.fitting != Matches():
        if Selection(Filters(size=sentence.size), fitting.matches, now).exists():
            selection = replace(fitting, filters=replace(filters, size=sentence.size))
        elif not found.names_size:
            notes.append(hints.no_such_size(sentence.size, fitting.widened().facets()))
            outcome = Outcome.NEAR
    is_narrowed = selection.filters.narrows_variants or filters.category
    if found.all and sort == Sort.RELEVANCE and not is_narrowed:
        selection = replace(selection, matches=found.all)

    offset = min(max(offset, 0), MAX_OFFSET)
    ids = selection.ids(sort, offset, offset + limit + 1)
    if filters.category and not (ids or Category.objects.filter(slug=filters.category).exists()):
        raise _unknown_category()
    # Past the last page, neither the words nor the filters are to blame.
    if not (ids or offset):
        blame, outcome = hints.blame_filters(selection), Outcome.NONE
        notes = [found.corrections, blame] if blame else notes
    elif not offset:
        notes.append(hints.no_such_order(sort, ids[0]))
    rows = _listings(selection, ids[:limit], sentence)
    return Page(rows, len(ids) > limit, " ".join(filter(None, notes)), outcome, selection, fitting)


def detail(*, pk: int | None = None, handle: str = "") -> Detail:
    """A product that is on sale, by its id or its handle."""
    can_exist = (
        _SLUG.fullmatch(handle) if pk is None else 0 < pk <= models.BigIntegerField.MAX_BIGINT
    )
    named = Q(handle=handle) if pk is None else Q(pk=pk)
    on_sale = Product.objects.filter(named, status=Product.Status.ACTIVE).select_related("summary")
    product = next(iter(on_sale), None) if can_exist else None
    if not product or not (variants := list(product.variants.filter(is_active=True))):
        raise NotFound(_("No such product is on sale. Search for it by name."))
    return Detail(product, variants, list(product.pictures.all()))


def listings(ids: Sequence[int]) -> list[Listing]:
    """Those of these products that are on sale, in the same order."""
    return _listings(Selection(Filters(), None, timezone.now()), list(ids), Sentence())


def average_rating(stars: int, reviews: int) -> Decimal | None:
    """To one decimal place."""
    return Decimal(portion(10, stars, reviews)).scaleb(-1) if reviews else None


def _check(filters: Filters) -> None:
    if len(filters.q) > MAX_QUERY:
        raise Invalid("query_too_long", _("Search with at most 500 characters."), field="q")
    if sum(map(len, filters.options.values())) > MAX_CHOICES:
        raise Invalid("too_many_options", _("Choose at most 50 options."), field="options")
    if filters.category and not _SLUG.fullmatch(filters.category):
        raise _unknown_category()


def _unknown_category() -> Invalid:
    message = _("No category has that slug. Leave it out, or take one from the list of categories.")
    return Invalid("unknown_category", message, field="category")


def _with_spoken(filters: Filters, said: Sentence) -> Filters:
    """Asking for "a lamp under $50" searches and filters. The tighter of two limits holds."""
    lows, highs = (filters.min_price, said.min_price), (filters.max_price, said.max_price)
    return replace(
        filters,
        on_sale=filters.on_sale or said.on_sale,
        min_price=max((each for each in lows if each is not None), default=None),
        max_price=min((each for each in highs if each is not None), default=None),
    )


def _listings(selection: Selection, ids: list[int], sentence: Sentence) -> list[Listing]:
    """Prices and stock are read from the variants themselves, so they are never stale."""
    is_narrowed, own = selection.filters.narrows_variants, Q(variant=OuterRef("pk"))
    passes = Exists(selection.spans().filter(own)) if is_narrowed else Value(True)
    said = {words.term(word.text) for word in sentences.telling(sentence.words)}
    can_match = said or is_narrowed
    # Decoding JSON for every variant would be a tenth of a plain list's time.
    columns = (*_COLUMNS, "options") if can_match else _COLUMNS
    on_sale = Variant.objects.filter(product__status=Product.Status.ACTIVE, is_active=True)
    rows = on_sale.filter(product__in=ids).order_by().annotate(passes=passes)
    variants = defaultdict(list)
    # Sorted here: Django takes longer to write ORDER BY for so many columns.
    for row in sorted(rows.values_list(*columns, named=True)):
        variants[row.product_id].append(row)
    shown = [variants[pk] for pk in ids if any(each.passes for each in variants[pk])]
    matched = [_matched(each, said) if can_match else None for each in shown]
    pictures = gallery.urls([*filter(None, matched)]) if any(matched) else {}
    return [_listing(*each, pictures, selection.now) for each in zip(shown, matched, strict=True)]


def _listing(variants: list[Any], matched: Any, pictures: dict[int, str], now: datetime) -> Listing:
    def price(row: Any) -> Money:
        own = (row.sale_price, row.sale_starts, row.sale_ends)
        return price_at(now, row.regular_price, *own, row.product__markdowns)

    passing = [each for each in variants if each.passes]
    row = min(passing, key=lambda x: (price(x), x.regular_price, x.compare_at_price or 0))
    return Listing(
        id=row.product_id,
        name=row.product__name,
        url=product_url(row.product__handle, matched and matched.pk),
        brand=row.product__brand,
        picture=pictures[matched.pk] if matched else picture_url(*attrgetter(*_PICTURE)(row)),
        price=price(row),
        max_price=max(map(price, passing)),
        regular_price=struck_out(price(row), row.regular_price, row.compare_at_price),
        in_stock=any(each.stock != 0 or each.backorders for each in passing),
        variant=row.pk if len(variants) == 1 else None,
        matched=matched and matched.pk,
        reviews=row.product__summary__reviews,
        stars=row.product__summary__stars,
        category=row.product__summary__category,
        summary=row.product__summary__blurb or "",
    )


def _matched(variants: list[Any], said: set[str]) -> Any:
    """The first that passes the filters, has most of the words, and is in stock."""
    fits = {}
    for each in variants:
        values = words.split(words.fold(" ".join(value for _name, value in each.options)))
        fits[each.pk] = bool(each.passes), len(said.intersection(map(words.term, values)))
    best = max(variants, key=lambda each: (fits[each.pk], each.stock is None or each.stock > 0))
    return best if len(set(fits.values())) > 1 else None
