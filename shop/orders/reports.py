"""What the shop sold, from its invoices and credit notes.

A document counts on the day it was issued, in the shop's time zone, so a past period never changes.
A gift card is no sale. What it buys is.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

from django.db import models
from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.core.errors import Invalid
from shop.core.money import Money
from shop.orders import daily_totals
from shop.orders.models import DailyTotal, DocumentLine
from shop.pricing.tax.parts import Relief
from shop.sales.models import Product, Variant

MAX_STEPS = 1100
LOW_STOCK = 5


class Step(models.TextChoices):
    DAY = "day", _("Day")
    WEEK = "week", _("Week")
    MONTH = "month", _("Month")
    QUARTER = "quarter", _("Quarter")
    YEAR = "year", _("Year")

    @property
    def for_tax(self) -> "Step":
        """Nobody declares tax by the day or the week."""
        return self if self in _MONTHS else Step.MONTH


_MONTHS = {Step.MONTH: 1, Step.QUARTER: 3, Step.YEAR: 12}


@dataclass(frozen=True)
class Period:
    """Whole days, both ends included."""

    start: date
    end: date

    def __post_init__(self) -> None:
        _require_plausible(self.start, "start")
        _require_plausible(self.end, "end")
        if self.end < self.start:
            raise Invalid("invalid", _("The end cannot come before the start."), field="end")

    @classmethod
    def of(cls, start: date | None = None, end: date | None = None) -> "Period":
        """By default it ends today, and is 30 days long."""
        end = end or daily_totals.day_of(timezone.now())
        _require_plausible(end, "end")
        return cls(start or end - timedelta(days=29), end)

    @property
    def natural_step(self) -> Step:
        """The shortest step that gives a number of rows that can be read."""
        days = (self.end - self.start).days
        steps = ((45, Step.DAY), (180, Step.WEEK), (3 * 366, Step.MONTH))
        return next((step for limit, step in steps if days < limit), Step.YEAR)

    def holds(self, field: str) -> Q:
        since, until = map(daily_totals.midnight, (self.start, self.end + daily_totals.DAY))
        return Q(**{f"{field}__gte": since, f"{field}__lt": until})

    def steps(self, step: Step) -> list[date]:
        """The first day of each day, week, month, quarter or year that it touches."""
        days = list(islice(self._steps(step), MAX_STEPS + 1))
        if len(days) > MAX_STEPS:
            message = _("That is too many rows. Choose a shorter period or a longer step.")
            raise Invalid("too_many_steps", message, field="step")
        return days

    def _steps(self, step: Step) -> Iterator[date]:
        if months := _MONTHS.get(step):
            first, last = (day.year * 12 + day.month - 1 for day in (self.start, self.end))
            for month in range(first - first % months, last + 1, months):
                yield date(month // 12, month % 12 + 1, 1)
        else:
            back, length = (self.start.weekday(), 7) if step == Step.WEEK else (0, 1)
            ordinals = range(self.start.toordinal() - back, self.end.toordinal() + 1, length)
            yield from map(date.fromordinal, ordinals)


@dataclass(frozen=True)
class Revenue:
    start: date
    #: Orders that got their first invoice.
    orders: int = 0
    #: An order that is priced again counts in both of these: it is credited and invoiced anew.
    invoiced: Money = 0
    credited: Money = 0
    tax: Money = 0
    #: Money given back on orders.
    refunded: Money = 0
    #: Money promised back, and not yet sent.
    refunds_pending: Money = 0

    @property
    def total(self) -> Money:
        return self.invoiced - self.credited

    @property
    def net(self) -> Money:
        return self.total - self.tax


@dataclass(frozen=True)
class Tax:
    """One tax in one place. Where taxes add up, a sale counts under each of them."""

    start: date
    country: str
    region: str
    #: Why these sales bore no tax, if that is not for want of a rate.
    relief: str
    name: str
    rate: Decimal
    #: Before tax: what was invoiced, and what credit notes took back.
    sales: Money
    credited: Money
    tax_charged: Money
    tax_credited: Money

    @property
    def label(self) -> object:
        if self.relief:
            return Relief(self.relief).label
        return self.name or (_("Tax") if self.rate else _("Not taxed"))

    @property
    def net(self) -> Money:
        return self.sales - self.credited

    @property
    def tax(self) -> Money:
        return self.tax_charged - self.tax_credited

    @property
    def total(self) -> Money:
        return self.net + self.tax


@dataclass(frozen=True)
class Seller:
    product: int
    name: str
    #: Less those that were cancelled or returned.
    units: int
    net: Money


@dataclass(frozen=True)
class FeeIncome:
    name: str
    units: int
    net: Money


def revenue(period: Period, step: Step) -> list[Revenue]:
    """A row for each step of the period, those without a sale too."""
    pending, failed = daily_totals.unsent_refunds(period.start, period.end)
    return [
        Revenue(
            start,
            orders=sum(each.orders for each in days),
            invoiced=sum(each.invoiced for each in days),
            credited=sum(each.credited for each in days),
            tax=sum(each.tax for each in days),
            refunded=sum(
                each.refunds_begun - failed[each.day] - pending[each.day] for each in days
            ),
            refunds_pending=sum(pending[each.day] for each in days),
        )
        for start, days in _by_step(period, step).items()
    ]


def overall(rows: list[Revenue]) -> Revenue:
    """The sum of what `revenue` gave."""
    names = [field.name for field in fields(Revenue) if field.name != "start"]
    sums = {name: sum(getattr(row, name) for row in rows) for name in names}
    return Revenue(rows[0].start, **sums)


def tax(period: Period, step: Step) -> list[Tax]:
    """Sales and the tax on them, for each step, place and tax that had any."""
    rows: dict[tuple[Any, ...], list[list[Money]]] = defaultdict(list)
    for start, days in _by_step(period, step).items():
        for country, region, relief, name, rate, *sums in (r for day in days for r in day.by_tax):
            rows[start, country, region, relief, name, Decimal(rate)].append(sums)
    return [Tax(*key, *map(sum, zip(*rows[key], strict=True))) for key in sorted(rows)]


def best_sellers(period: Period, limit: int = 10) -> list[Seller]:
    """By units sold. It reads every line of the period's documents."""
    lines = DocumentLine.objects.filter(period.holds("document__created"), product__isnull=False)
    sums = (
        lines.filter(gift_card=False)
        .values_list("product")
        .annotate(units=Sum("quantity"), earned=Sum(F("total") - F("tax")))
    )
    best = list(sums.filter(units__gt=0).order_by("-units", "-earned", "product_id")[:limit])
    products = Product.objects.filter(pk__in=[pk for pk, *_sums in best])
    names = dict(products.values_list("pk", "name"))
    return [Seller(pk, names[pk], units, earned) for pk, units, earned in best]


def fees(period: Period) -> list[FeeIncome]:
    """What each fee brought in, less what was credited, the most first."""
    lines = DocumentLine.objects.filter(period.holds("document__created"), product=None)
    names = lines.exclude(part=DocumentLine.DELIVERY).values_list("description")
    sums = names.annotate(units=Sum("quantity"), earned=Sum(F("total") - F("tax")))
    return [FeeIncome(*row) for row in sums.order_by("-earned", "description")]


def low_stock(level: int = LOW_STOCK) -> QuerySet[Variant]:
    """The variants on sale that have at most `level` left, the scarcest first."""
    on_sale = Variant.objects.filter(is_active=True, product__status=Product.Status.ACTIVE)
    return on_sale.filter(stock__lte=level).select_related("product").order_by("stock", "pk")


def _by_step(period: Period, step: Step) -> dict[date, list[DailyTotal]]:
    starts = period.steps(step)
    days: dict[date, list[DailyTotal]] = {start: [] for start in starts}
    for each in daily_totals.between(period.start, period.end):
        days[starts[bisect_right(starts, each.day) - 1]].append(each)
    return days


def _require_plausible(day: date, field: str) -> None:
    if not 1970 <= day.year < 3000:
        raise Invalid("invalid", _("Give a date between 1970 and 2999."), field=field)
