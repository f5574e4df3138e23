"""Which products pass a buyer's filters, and in what order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from django.db import models
from django.db.models import Exists, F, Lookup, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from django.db.models.lookups import In
from django.utils.translation import gettext_lazy as _

from shop.core.lookups import Among
from shop.core.money import MAX_DIGITS, Money
from shop.sales import facets, options
from shop.sales.models import PriceSpan, Product, Summary
from shop.sales.search import fulltext
from shop.sales.search.entries import category_key
from shop.sales.search.products import Matches

#: Facets are drawn from this many products, so that they cost the same in any catalogue.
FACET_SAMPLE = 500


class Sort(models.TextChoices):
    RELEVANCE = "relevance", _("Best match")
    NEWEST = "newest", _("Newest")
    PRICE = "price", _("Lowest price")
    PRICE_DESC = "-price", _("Highest price")
    NAME = "name", _("Name")
    BEST_SELLING = "best_selling", _("Best sellers")
    RATING = "rating", _("Top rated")


_BY_SUMMARY = {
    Sort.NAME: ("sort_name", "pk"),
    Sort.BEST_SELLING: ("-sold", "-pk"),
    Sort.RATING: ("-merit", "-pk"),
}


@dataclass(frozen=True)
class Filters:
    """Price, options, stock and sale must all hold for one and the same variant."""

    q: str = ""
    #: A slug. The category's descendants count too.
    category: str = ""
    min_price: Money | None = None
    max_price: Money | None = None
    #: Each option must have one of its values.
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: In any option that is called a size.
    size: str = ""
    in_stock: bool = False
    #: At a sale price, now.
    on_sale: bool = False
    #: Only these. With no words to rank by, their order is that of relevance.
    ids: Collection[int] | None = None

    @property
    def prices(self) -> tuple[Money, Money] | None:
        if self.min_price is None and self.max_price is None:
            return None
        most = 10**MAX_DIGITS
        low, high = self.min_price or 0, most if self.max_price is None else self.max_price
        return min(max(low, 0), most), min(max(high, -1), most)

    @property
    def narrows_variants(self) -> bool:
        return any([self.prices, *self.options.values(), self.size, self.in_stock, self.on_sale])


@dataclass(frozen=True)
class Selection:
    filters: Filters
    #: None for the whole catalogue.
    matches: Matches | None
    now: datetime

    def ids(self, sort: Sort, start: int, stop: int) -> list[int]:
        """The products at these places in the list."""
        if not (self.matches and sort == Sort.RELEVANCE):
            return list(self._sorted(sort)[start:stop])
        found, ranked = self._ranked, self.matches.ranked
        if len(found) >= stop or not self.matches.rest:
            return found[start:stop]
        rest = self._sorted(Sort.NEWEST).exclude(pk__in=ranked)
        return found[start:] + list(rest[max(start - len(found), 0) : stop - len(found)])

    def exists(self) -> bool:
        return self._sorted(Sort.NEWEST).exists()

    def count(self) -> int:
        """Up to `fulltext.MANY`."""
        if self.matches and not self.matches.rest:
            return min(len(self._ranked), fulltext.MANY)
        if self.matches and self.filters == Filters(self.filters.q):
            return fulltext.MANY
        return self._sorted(Sort.NEWEST).order_by()[: fulltext.MANY].count()

    def spans(self, *, priced: bool = False) -> QuerySet[PriceSpan]:
        """Those of the variants that pass. Where prices matter, only the present ones."""
        asked, spans = self.filters, PriceSpan.objects.all()
        if priced or asked.prices or asked.on_sale:
            begun = Q(starts=None) | Q(starts__lte=self.now)
            spans = spans.filter(begun, Q(ends=None) | Q(ends__gt=self.now))
        for keys in self._keys:
            spans = spans.filter(Q(*[("keys__contains", key) for key in keys], _connector=Q.OR))
        if asked.prices:
            spans = spans.filter(price__range=asked.prices)
        if asked.in_stock:
            spans = spans.filter(Q(variant__stock=None) | Q(variant__stock__gt=0))
        return spans.filter(reduced=True) if asked.on_sale else spans

    def widened(self) -> "Selection":
        """The same words and category, with no filter on variants."""
        filters = Filters(category=self.filters.category, ids=self.filters.ids)
        wide = Selection(filters, self.matches, self.now)
        return self if wide == self else wide

    def facets(self) -> dict[str, list[str]]:
        """The options that occur, each with its values."""
        spans = self._sample()
        # Sorted, so that every database shows the same spelling of "Blue" and "blue".
        found = options.gather(sorted(spans.values_list("variant__options", flat=True).distinct()))
        return {name: sorted(values, key=options.natural_order) for name, values in found.items()}

    def suiting_facets(self) -> dict[str, list[str]]:
        """Those that are worth offering as filters."""
        # As text, since few of the rows differ, and only those need decoding.
        pairs = Cast("variant__options", models.TextField())
        return facets.suiting(
            self._sample().values_list("product", "product__summary__category", pairs)
        )

    def price_range(self) -> tuple[Money, Money] | None:
        """Of all the products, where `facets` looks at a sample."""
        spans = self.spans(priced=True).filter(*self._among("product"))
        prices = spans.order_by("price").values_list("price", flat=True)
        low, high = prices.first(), prices.last()
        return None if low is None or high is None else (low, high)

    def _sample(self) -> QuerySet[PriceSpan]:
        sample = replace(self, matches=Matches(self.matches.ranked)) if self.matches else self
        return self.spans().filter(product__in=sample._sorted(Sort.NEWEST)[:FACET_SAMPLE])

    @cached_property
    def _ranked(self) -> list[int]:
        ranked = self.matches.ranked if self.matches else []
        passing = set(replace(self, matches=Matches(ranked))._sorted(Sort.NEWEST))
        return [pk for pk in ranked if pk in passing]

    def _sorted(self, sort: Sort) -> QuerySet:
        by_price = sort in (Sort.PRICE, Sort.PRICE_DESC)
        spans, active = self.spans(priced=by_price), Product.Status.ACTIVE
        if by_price:
            # Each product's cheapest span stands for it, so the index on prices gives the order.
            price = OuterRef("price")
            cheaper = Q(price__lt=price) | Q(price=price, pk__lt=OuterRef("pk"))
            rivals = spans.filter(cheaper, product=OuterRef("product"))
            spans = spans.filter(~Exists(rivals), *self._among("product"), product__status=active)
            sign = "-" if sort == Sort.PRICE_DESC else ""
            spans = spans.order_by(f"{sign}price", f"{sign}product")
            return spans.values_list("product", flat=True)
        own = spans.filter(product=OuterRef("pk"))
        if sort in _BY_SUMMARY:
            # Given a join to the products, SQLite reads them all and ignores the index.
            on_sale = Exists(own.filter(product__status=active))
            summaries = Summary.objects.filter(on_sale, *self._among("pk"))
            return summaries.order_by(*_BY_SUMMARY[sort]).values_list("pk", flat=True)
        products = Product.objects.filter(Exists(own), *self._among("pk"), status=active)
        return products.order_by("-pk").values_list("pk", flat=True)

    def _among(self, product: str) -> Iterator[Q | Lookup]:
        matches = self.matches
        if self.filters.ids is not None:
            yield Q((f"{product}__in", self.filters.ids))
        if (not matches or matches.rest) and self._few is not None:
            yield Among(product, self._few)
        if matches and matches.rest:
            # Adding 0 keeps SQLite from sorting them all, where a walk by price finds them sooner.
            pk = F(product) + 0 if product != "pk" else F(product)
            yield In(pk, matches.rest.subquery(besides=matches.ranked))
        elif matches:
            yield Among(product, matches.ranked)

    @cached_property
    def _few(self) -> list[int] | None:
        """Those that pass a filter which few pass. Otherwise a walk in order soon fills a page."""
        lists = fulltext.ids(fulltext.Having(self._keys)) if self._keys else []
        rare = [Q(price__range=self.filters.prices)] if self.filters.prices else []
        if self.filters.on_sale:
            rare.append(Q(Q(ends=None) | Q(ends__gt=self.now), reduced=True))
        for spans in map(PriceSpan.objects.filter, rare):
            lists.append(list(spans.values_list("product", flat=True)[: fulltext.MANY]))
        return min((ids for ids in lists if len(ids) < fulltext.MANY), key=len, default=None)

    @cached_property
    def _keys(self) -> list[list[str]]:
        """A variant must have one key of each."""
        asked = self.filters
        groups = [[options.key(name, x) for x in values] for name, values in asked.options.items()]
        groups.append([category_key(asked.category)] if asked.category else [])
        groups.append([options.size_key(asked.size)] if asked.size else [])
        return list(filter(None, groups))
