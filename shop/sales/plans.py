"""The queries that find products, once it is settled where they start."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet, Subquery, Value
from django.utils.translation import gettext_lazy as _

from shop.core.money import Money
from shop.sales.models import Offer, Product, Summary, Variant
from shop.sales.search.expressions import Has, Ranking, Score, Terms, Wanted, products_with


class Sort(models.TextChoices):
    RELEVANCE = "relevance", _("Best match")
    NEWEST = "newest", _("Newest")
    PRICE = "price", _("Lowest price")
    PRICE_DESC = "-price", _("Highest price")
    NAME = "name", _("Name")


class Offers(NamedTuple):
    """What must hold for one and the same variant."""

    prices: tuple[Money, Money] | None
    #: It has one key of each.
    choices: tuple[Terms, ...]
    in_stock: bool
    on_sale: bool

    @property
    def narrow(self) -> bool:
        return bool(self.prices or self.choices or self.in_stock or self.on_sale)

    def at(self, now: datetime) -> QuerySet[Offer]:
        conditions = [
            Q(starts=None) | Q(starts__lte=now),
            Q(ends=None) | Q(ends__gt=now),
            *(
                Q(*[("choices__contains", key) for key in keys], _connector=Q.OR)
                for keys in self.choices
            ),
        ]
        if self.prices:
            conditions.append(Q(price__range=self.prices))
        if self.in_stock:
            conditions.append(Q(variant__stock=None) | Q(variant__stock__gt=0))
        if self.on_sale:
            conditions.append(Q(reduced=True))
        return Offer.objects.filter(*conditions)


class Plan(NamedTuple):
    """With none of the three starts, it walks in order until a page is full."""

    sort: Sort
    ranking: Ranking | None
    offers: Offers
    now: datetime
    needs: tuple[Wanted, ...]
    unwanted: Terms
    start_at_ids: tuple[int, ...] | None = None
    start_at_prices: bool = False
    start_at_need: Wanted | None = None

    def ids(self) -> QuerySet:
        """The ids of the products, in order."""
        offers = self.offers.at(self.now)
        if self.sort in (Sort.PRICE, Sort.PRICE_DESC):
            # Each product's cheapest offer stands for it, so the index on prices gives the order.
            cheaper = Q(price__lt=OuterRef("price")) | Q(
                price=OuterRef("price"), pk__lt=OuterRef("pk")
            )
            rivals = offers.filter(cheaper, product=OuterRef("product"))
            cheapest = offers.filter(
                ~Exists(rivals), *self.conditions("product"), product__status=Product.Status.ACTIVE
            )
            sign = "-" if self.sort == Sort.PRICE_DESC else ""
            return cheapest.order_by(f"{sign}price", f"{sign}product").values("product")

        buyable = offers if self.offers.narrow else Variant.objects.filter(is_active=True)
        buyable = buyable.filter(product=OuterRef("pk"))
        if self.sort == Sort.NAME:
            # Given a join to the products, SQLite reads them all and ignores the index on names.
            on_sale = Exists(buyable.filter(product__status=Product.Status.ACTIVE))
            summaries = Summary.objects.filter(*self.conditions("pk"), on_sale)
            return summaries.order_by("sort_name", "pk").values("pk")
        products = Product.objects.filter(
            *self.conditions("pk"), Exists(buyable), status=Product.Status.ACTIVE
        )
        return products.order_by(*self.ordering()).values("pk")

    def ordering(self) -> list[str | models.Expression]:
        """The same order, for a query on products."""
        if self.sort in (Sort.PRICE, Sort.PRICE_DESC):
            offers = self.offers.at(self.now).filter(product=OuterRef("pk")).order_by("price")
            lowest = Subquery(offers.values("price")[:1])
            return [lowest.asc(), "pk"] if self.sort == Sort.PRICE else [lowest.desc(), "-pk"]
        if self.sort == Sort.NAME:
            return ["summary__sort_name", "pk"]
        return [Score("pk", self.ranking).desc(), "-pk"] if self.ranking else ["-pk"]

    def conditions(self, product: str) -> list[Q | models.Expression]:
        among = f"{product}__in"
        conditions: list[Q | models.Expression] = []
        if self.start_at_ids:
            conditions.append(Q((among, self.start_at_ids)))
        if self.start_at_prices:
            priced = Offer.objects.filter(price__range=self.offers.prices)
            conditions.append(Q((among, priced.values("product"))))
        if self.start_at_need:
            conditions.append(Q((among, products_with(self.start_at_need))))
        if self.unwanted:
            conditions.append(~Q(Has(product, Wanted(self.unwanted))))
        return conditions + [Has(product, need) for need in self.needs]


def variants(plan: Plan, places: range) -> QuerySet[Product, Any]:
    """Of the products at these places, a row for each variant, with its price and stock now."""
    products = Product.objects.filter(
        pk__in=plan.ids()[places.start : places.stop], variants__is_active=True
    )
    passes: Exists | Value = Value(True)
    if plan.offers.narrow:
        passes = Exists(plan.offers.at(plan.now).filter(variant=OuterRef("variants")))
    return products.order_by(*plan.ordering()).values_list(
        *("pk", "name", "handle", "brand"),
        *("summary__picture__sized", "summary__picture__file", "summary__picture__link"),
        *("variants", passes, "variants__stock", "variants__regular_price"),
        "variants__compare_at_price",
        *("variants__sale_price", "variants__sale_starts", "variants__sale_ends"),
    )


def options(plan: Plan, places: range) -> QuerySet[Offer, tuple[Any, Money, Money]]:
    """Each set of options among the products at these places, with its lowest and highest price."""
    offers = plan.offers.at(plan.now).filter(product__in=plan.ids()[places.start : places.stop])
    return offers.values_list("variant__options").annotate(Min("price"), Max("price"))
