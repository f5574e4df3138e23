"""What the model costs, by the owner's prices. Amounts are billionths of the currency."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import ceil

from django.db.models import F, Sum
from django.utils import timezone

from agentcore import Usage
from chat.core import decimals
from chat.models import Clerk, Day, Reservation

UNIT = 10**9
_PRICED_PER = 10**6


@dataclass(frozen=True)
class Tariff:
    input: Decimal = Decimal(0)
    cached: Decimal = Decimal(0)
    output: Decimal = Decimal(0)
    cap: int | None = None

    def price(self, usage: Usage) -> int:
        cached = min(usage.cached_tokens, usage.input_tokens)
        total = (
            usage.uncached_tokens * self.input
            + cached * self.cached
            + usage.output_tokens * self.output
        )
        return ceil(total * UNIT / _PRICED_PER)


@dataclass(frozen=True)
class Month:
    cost: int
    held: int


def tariff(*, lock: bool = False) -> Tariff:
    """With `lock`, whoever else reserves waits for this transaction, on any worker."""
    clerk = (Clerk.objects.select_for_update() if lock else Clerk.objects.all()).first()
    if clerk is None or clerk.input_price is None:
        return Tariff()
    return Tariff(
        clerk.input_price,
        clerk.input_price if clerk.cached_price is None else clerk.cached_price,
        clerk.output_price or Decimal(0),
        None if clerk.monthly_cap is None else int(clerk.monthly_cap * UNIT),
    )


def today() -> date:
    return timezone.localdate(timezone=timezone.get_default_timezone())


def month_of(day: date) -> Month:
    days = Day.objects.filter(day__year=day.year, day__month=day.month)
    under_way = Reservation.objects.filter(expires__gt=timezone.now())
    # Read first: a request that ends in between is then counted twice, and not missed.
    held = under_way.aggregate(sum=Sum("amount", default=0))["sum"]
    return Month(days.aggregate(sum=Sum("cost", default=0))["sum"], held)


def count(day: date, **amounts: int) -> None:
    """Add to a day's figures."""
    row = Day.objects.filter(day=day)
    sums = {name: F(name) + amount for name, amount in amounts.items() if amount}
    if sums and not row.update(**sums):
        Day.objects.bulk_create([Day(day=day)], ignore_conflicts=True)
        row.update(**sums)


def display(amount: int) -> str:
    """A turn costs a fraction of a cent, which two places would show as nothing."""
    places = 4 if 0 < amount < UNIT // 10 else 2
    return decimals.money(str(round(Decimal(amount) / UNIT, places)))
