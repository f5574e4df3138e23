"""Each day's sums. A day that is over is added up once, so a report costs the same in any shop.

Days are those of the shop's time zone. A document never changes, and counts on its day of issue.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from shop.accounts.regions import region_code
from shop.core.money import Money
from shop.orders import funds
from shop.orders.models import DailyTotal, Document, DocumentLine, Order
from shop.payments.models import Payment, Refund, Status
from shop.pricing.tax import parts

DAY = timedelta(days=1)
#: By then, no transaction that began before midnight is still open.
SETTLING = timedelta(hours=1)


class TaxRow(NamedTuple):
    country: str
    region: str
    relief: str
    name: str
    percent: str
    #: Before tax: what was invoiced, and what was credited.
    sales: Money
    credited: Money
    tax_charged: Money
    tax_credited: Money


def between(first: date, last: date) -> list[DailyTotal]:
    """Of those days, each from the shop's first order to today."""
    known = list(kept().filter(day__range=(first, last)))
    return known + [add_up(day) for day in _missing(first, last, [each.day for each in known])]


def keep() -> None:
    """Store the sums of the days that can no longer change. The sweep calls this each hour."""
    last = day_of(timezone.now() - SETTLING) - DAY
    # The amount of a pending refund is lowered if part of it is made at the gateway.
    pending = Refund.objects.filter(status=Status.PENDING).values_list("created", flat=True)
    days = _missing(date.min, last, [*kept().values_list("day", flat=True), *map(day_of, pending)])
    DailyTotal.objects.bulk_create(map(add_up, days), ignore_conflicts=True)


def kept() -> QuerySet[DailyTotal]:
    return DailyTotal.objects.filter(zone=timezone.get_default_timezone_name())


def add_up(day: date) -> DailyTotal:
    span = midnight(day), midnight(day + DAY)
    sums = DailyTotal(zone=timezone.get_default_timezone_name(), day=day)
    for kind, firsts, total, tax in _by_kind(*span):
        sums.tax += tax
        if kind == Document.Kind.INVOICE:
            sums.orders, sums.invoiced = firsts, total
        else:
            sums.credited = -total
    sold, taken_back = _gift_cards(*span)
    sums.invoiced, sums.credited = sums.invoiced - sold, sums.credited - taken_back
    sums.by_tax = _by_tax(*span)
    sums.refunds_begun = _refunds(*span).aggregate(sum=Sum("amount", default=0))["sum"]
    return sums


def unsent_refunds(first: date, last: date) -> tuple[Counter[date], Counter[date]]:
    """Those that are pending, and those that have failed, by the day on which they began.

    Either can change long after that day, so these are not kept.
    """
    begun = _refunds(midnight(first), midnight(last + DAY))
    unsent = Q(status=Status.PENDING) | Q(status=Status.FAILED) | Q(status=Status.CANCELLED)
    pending: Counter[date] = Counter()
    failed: Counter[date] = Counter()
    for created, amount, status in begun.filter(unsent).values_list("created", "amount", "status"):
        (pending if status == Status.PENDING else failed)[day_of(created)] += amount
    return pending, failed


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_default_timezone())


def day_of(moment: datetime) -> date:
    return timezone.localdate(moment, timezone.get_default_timezone())


def _missing(first: date, last: date, known: Iterable[date]) -> list[date]:
    now = timezone.now()
    opened = Order.objects.aggregate(first=Min("created"))["first"] or now
    first = max(first, day_of(opened))
    count = (min(last, day_of(now)) - first).days + 1
    return sorted({first + DAY * number for number in range(count)}.difference(known))


def _by_kind(since: datetime, until: datetime) -> QuerySet[Document, tuple[str, int, Money, Money]]:
    earlier = Document.objects.filter(order=OuterRef("order"), pk__lt=OuterRef("pk"))
    kinds = Document.objects.filter(created__gte=since, created__lt=until).values_list("kind")
    firsts = Count("pk", filter=Q(~Exists(earlier)))
    return kinds.annotate(firsts=firsts, amount=Sum("total"), taxes=Sum("tax")).order_by()


def _lines(since: datetime, until: datetime) -> QuerySet[DocumentLine]:
    return DocumentLine.objects.filter(document__created__gte=since, document__created__lt=until)


def _gift_cards(since: datetime, until: datetime) -> tuple[Money, Money]:
    """What was invoiced and credited for them, which is a debt and no sale."""
    cards = _lines(since, until).filter(gift_card=True)
    sums = cards.aggregate(
        sold=Sum("total", filter=Q(total__gt=0), default=0),
        back=Sum("total", filter=Q(total__lt=0), default=0),
    )
    return sums["sold"], -sums["back"]


def _by_tax(since: datetime, until: datetime) -> list[list[Any]]:
    lines = _lines(since, until).filter(gift_card=False)
    heading = (f"document__{name}" for name in ("kind", "country", "region", "tax_relief"))
    columns = (*heading, "taxes", "tax_rate", "total", "tax")
    code_of = cache(region_code)
    sums: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for kind, country, region, relief, *charge in lines.order_by().values_list(*columns):
        place = country, code_of(country, region) or ""
        for levy in parts.levies(parts.stored(*charge)):
            row = sums[*place, relief, levy.name, f"{levy.percent:.4f}"]
            if kind == Document.Kind.INVOICE:
                row.update(sales=levy.net, tax_charged=levy.amount)
            else:
                row.update(credited=-levy.net, tax_credited=-levy.amount)
    return [[*key, *(sums[key][name] for name in TaxRow._fields[-4:])] for key in sorted(sums)]


def _refunds(since: datetime, until: datetime) -> QuerySet[Refund]:
    # Given a join, SQLite starts from every order's payment.
    of_an_order = Exists(Payment.objects.filter(pk=OuterRef("payment"), purpose=funds.PURPOSE))
    return Refund.objects.filter(of_an_order, created__gte=since, created__lt=until).order_by()
