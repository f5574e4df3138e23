"""Which products a buyer asked for, and how best to look for them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from shop.core.money import MAX_DIGITS, Money
from shop.sales import options, plans
from shop.sales.plans import Offers, Plan, Sort
from shop.sales.search.counts import MANY, Counts
from shop.sales.search.entries import category_term
from shop.sales.search.expressions import Ranking, Wanted, best
from shop.sales.search.matching import Match, Need

#: Facets are drawn from this many products, so that they cost the same in any catalogue.
FACET_SAMPLE = 500
#: How many of the best matches are tried for each row that is wanted, if filters may drop some.
SPARE = 20
_LONGEST_SHORTLIST = 2500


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

    @cached_property
    def offers(self) -> Offers:
        choices = tuple(tuple(need.terms) for need in self.choices)
        return Offers(self.prices, choices, self.in_stock, self.on_sale)

    @property
    def narrows_variants(self) -> bool:
        return self.offers.narrow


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

    @cached_property
    def plan(self) -> Plan:
        """Start from the rarest condition, if one is rare."""
        asked = self.filters
        needs = sorted([*self.match.needs, *asked.needs], key=lambda x: self.counts.of(x.terms))
        plan = Plan(
            self.sort,
            Ranking.of(self.match) if self._ranked else None,
            asked.offers,
            self.now,
            tuple(map(Wanted.of, needs)),
            tuple(self.match.unwanted),
        )
        if (ids := self.counts.reduced if asked.ids is None else asked.ids) is not None:
            # Filled up to a power of two with an id that no product has, so that few shapes serve.
            spare = 2 ** len(ids).bit_length() - len(ids)
            return plan._replace(start_at_ids=(*ids, *[0] * spare))
        if self.counts.priced < (rarest := self._rarest(needs)):
            return plan._replace(start_at_prices=True)
        # Common words may still be rare together.
        if needs and (rarest < MANY or self._ranked or len(self.match.needs) > 1):
            return plan._replace(start_at_need=plan.needs[0], needs=plan.needs[1:])
        return plan

    def exists(self) -> bool:
        return self.plan.ids().exists()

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
        rows = plans.options(self.plan, range(FACET_SAMPLE))
        # Sorted, so that every database shows the same spelling of "Blue" and "blue".
        found = options.gather(sorted(pairs for pairs, _low, _high in rows))
        return Facets(
            {name: sorted(values, key=options.natural_order) for name, values in found.items()},
            min((low for _pairs, low, _high in rows), default=None),
            max((high for _pairs, _low, high in rows), default=None),
        )

    def price_range(self) -> tuple[Money, Money] | None:
        """Of all the products, where `facets` looks at a sample."""
        offers = self.filters.offers.at(self.now).filter(*self.plan.conditions("product"))
        prices = offers.order_by("price").values_list("price", flat=True)
        low, high = prices.first(), prices.last()
        return None if low is None or high is None else (low, high)

    @property
    def _ranked(self) -> bool:
        return self.sort == Sort.RELEVANCE and bool(self.match.worth)

    def _rarest(self, needs: list[Need]) -> int:
        return min([MANY, *(self.counts.of(need.terms) for need in needs)])
