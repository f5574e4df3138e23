"""Which products a buyer asked for, and in what order, as queries."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from django.db import models
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext_lazy as _

from shop.core.money import MAX_DIGITS, Money
from shop.sales import options
from shop.sales.models import Offer, Product, Summary, Variant
from shop.sales.search.counts import MANY, Counts
from shop.sales.search.entries import category_term
from shop.sales.search.expressions import Has, Score, best, products_with
from shop.sales.search.matching import Match, Need

#: Facets are drawn from this many products, so that they cost the same in any catalogue.
FACET_SAMPLE = 500
#: How many of the best matches are tried for each row that is wanted, if filters may drop some.
SPARE = 20
_LONGEST_SHORTLIST = 2500


class Sort(models.TextChoices):
    RELEVANCE = "relevance", _("Best match")
    NEWEST = "newest", _("Newest")
    PRICE = "price", _("Lowest price")
    PRICE_DESC = "-price", _("Highest price")
    NAME = "name", _("Name")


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
    in_stock: bool = False
    #: At a sale price, now.
    on_sale: bool = False
    ids: Collection[int] | None = None

    @property
    def prices(self) -> tuple[Money, Money] | None:
        if self.min_price is None and self.max_price is None:
            return None
        most = 10**MAX_DIGITS
        low, high = self.min_price or 0, most if self.max_price is None else self.max_price
        return min(max(low, 0), most), min(max(high, -1), most)

    @cached_property
    def choices(self) -> list[Need]:
        return [
            Need(frozenset(options.key(name, value) for value in values))
            for name, values in self.options.items()
            if values
        ]

    @property
    def needs(self) -> list[Need]:
        within = [Need(frozenset([category_term(self.category)]))] if self.category else []
        return within + self.choices

    @property
    def narrows_variants(self) -> bool:
        return bool(self.prices or self.choices or self.in_stock or self.on_sale)


@dataclass(frozen=True)
class Facets:
    """What a list can be narrowed by, whichever options and prices are chosen now."""

    options: dict[str, list[str]]
    min_price: Money | None
    max_price: Money | None


@dataclass(frozen=True)
class Selection:
    filters: Filters
    match: Match
    counts: Counts
    sort: Sort
    now: datetime

    def ids(self) -> QuerySet:
        """The ids of the products, in order."""
        if self.sort in (Sort.PRICE, Sort.PRICE_DESC):
            # Each product's cheapest offer stands for it, so the index on prices gives the order.
            cheaper = Q(price__lt=OuterRef("price")) | Q(
                price=OuterRef("price"), pk__lt=OuterRef("pk")
            )
            rivals = self.offers.filter(cheaper, product=OuterRef("product"))
            cheapest = self.offers.filter(
                ~Exists(rivals), *self._conditions("product"), product__status=Product.Status.ACTIVE
            )
            sign = "-" if self.sort == Sort.PRICE_DESC else ""
            return cheapest.order_by(f"{sign}price", f"{sign}product").values("product")

        buyable = self.offers if self.filters.narrows_variants else _ACTIVE_VARIANTS
        buyable = buyable.filter(product=OuterRef("pk"))
        if self.sort == Sort.NAME:
            # Given a join to the products, SQLite reads them all and ignores the index on names.
            on_sale = Exists(buyable.filter(product__status=Product.Status.ACTIVE))
            summaries = Summary.objects.filter(*self._conditions("pk"), on_sale)
            return summaries.order_by("sort_name", "pk").values("pk")
        products = Product.objects.filter(
            *self._conditions("pk"), Exists(buyable), status=Product.Status.ACTIVE
        )
        return products.order_by(*self.ordering()).values("pk")

    def ordering(self) -> list[str | models.Expression]:
        """The same order, for a query on products."""
        if self.sort in (Sort.PRICE, Sort.PRICE_DESC):
            offers = self.offers.filter(product=OuterRef("pk")).order_by("price")
            lowest = Subquery(offers.values("price")[:1])
            return [lowest.asc(), "pk"] if self.sort == Sort.PRICE else [lowest.desc(), "-pk"]
        if self.sort == Sort.NAME:
            return ["summary__sort_name", "pk"]
        return [Score("pk", self.match).desc(), "-pk"] if self._ranked else ["-pk"]

    def shortlisted(self, rows: int) -> "tuple[Selection, bool] | None":
        """A quicker way to the first rows, where a great many match. It says if it is all of them.

        It keeps only the best matches, so it may give too few rows, but never other ones.
        """
        needs = [*self.match.needs, *self.filters.needs]
        if not (self._ranked and self.match.needs) or self.filters.ids is not None:
            return None
        if self.counts.reduced is not None or min(self._rarest(needs), self.counts.priced) < MANY:
            return None
        is_filtered = self.filters.needs or self.filters.narrows_variants or self.match.unwanted
        most = rows * SPARE if is_filtered else rows
        if most > _LONGEST_SHORTLIST:
            return None
        ids = best(self.match, most + 1)
        return replace(self, filters=replace(self.filters, ids=ids)), len(ids) <= most

    def widened(self) -> "Selection":
        """The same words and category, with no filter on variants."""
        return replace(
            self,
            filters=Filters(category=self.filters.category, ids=self.filters.ids),
            counts=Counts(self.counts.terms, self.counts.spellings),
            sort=Sort.NEWEST,
        )

    def facets(self) -> Facets:
        offers = self.offers.filter(product__in=self.ids()[:FACET_SAMPLE])
        rows = offers.values_list("variant__options").annotate(Min("price"), Max("price"))
        # Sorted, so that every database shows the same spelling of "Blue" and "blue".
        found = options.gather(sorted(pairs for pairs, _low, _high in rows))
        return Facets(
            {name: sorted(values, key=options.natural_order) for name, values in found.items()},
            min((low for _pairs, low, _high in rows), default=None),
            max((high for _pairs, _low, high in rows), default=None),
        )

    def price_range(self) -> tuple[Money, Money] | None:
        """Of all the products, where `facets` looks at a sample."""
        offers = self.offers.filter(*self._conditions("product")).order_by("price")
        prices = offers.values_list("price", flat=True)
        low, high = prices.first(), prices.last()
        return None if low is None or high is None else (low, high)

    @cached_property
    def offers(self) -> QuerySet[Offer]:
        """What can be had now, within the filters on variants."""
        conditions = [
            Q(starts=None) | Q(starts__lte=self.now),
            Q(ends=None) | Q(ends__gt=self.now),
            *(
                Q(*[("choices__contains", key) for key in need.terms], _connector=Q.OR)
                for need in self.filters.choices
            ),
        ]
        if self.filters.prices:
            conditions.append(Q(price__range=self.filters.prices))
        if self.filters.in_stock:
            conditions.append(Q(variant__stock=None) | Q(variant__stock__gt=0))
        if self.filters.on_sale:
            conditions.append(Q(reduced=True))
        return Offer.objects.filter(*conditions)

    @property
    def _ranked(self) -> bool:
        return self.sort == Sort.RELEVANCE and bool(self.match.worth)

    def _rarest(self, needs: list[Need]) -> int:
        return min([MANY, *(self.counts.of(need.terms) for need in needs)])

    def _conditions(self, product: str) -> list[Q | models.Expression]:
        """Start from the rarest condition. If none is rare, walk in order until a page is full."""
        needs = sorted(
            [*self.match.needs, *self.filters.needs], key=lambda need: self.counts.of(need.terms)
        )
        rarest = self._rarest(needs)
        among = f"{product}__in"
        conditions: list[Q | models.Expression] = []
        if self.filters.ids is not None:
            conditions.append(Q((among, list(self.filters.ids))))
        elif self.counts.reduced is not None:
            # With an id that no product has, since an empty list cannot be made into SQL.
            conditions.append(Q((among, self.counts.reduced or [0])))
        elif self.counts.priced < rarest:
            priced = Offer.objects.filter(price__range=self.filters.prices)
            conditions.append(Q((among, priced.values("product"))))
        # Common words may still be rare together.
        elif needs and (rarest < MANY or self._ranked or len(self.match.needs) > 1):
            conditions.append(Q((among, products_with(needs.pop(0)))))
        if self.match.unwanted:
            conditions.append(~Q(Has(product, Need(self.match.unwanted))))
        return conditions + [Has(product, need) for need in needs]


_ACTIVE_VARIANTS = Variant.objects.filter(is_active=True)
