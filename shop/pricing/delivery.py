"""When an order comes, or where it is collected."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from django.utils import formats, timezone
from django.utils.translation import gettext as _

MAX_DAYS = 365
SATURDAY = 5


@dataclass(frozen=True, kw_only=True)
class Pickup:
    """Where an order is collected, and so where it is taxed."""

    line1: str
    line2: str = ""
    city: str = ""
    region: str = ""
    postcode: str = ""
    country: str
    instructions: str = ""

    @property
    def address(self) -> str:
        town = " ".join(filter(None, [self.city, self.region, self.postcode]))
        return ", ".join(filter(None, [self.line1, self.line2, town]))


class Arrival(NamedTuple):
    earliest: date
    latest: date


def today() -> date:
    """The shop's, whatever time zone the request is in."""
    return timezone.localdate(timezone=timezone.get_default_timezone())


def arrival(days: Sequence[int], ordered: date | None = None) -> Arrival:
    """For the fewest and the most working days. A weekend's orders count as Monday's."""
    start = ordered or today()
    if start.weekday() >= SATURDAY:
        start += timedelta(7 - start.weekday())
    return Arrival(*(start + timedelta(each + (start.weekday() + each) // 5 * 2) for each in days))


def in_words(dates: Arrival, *, is_pickup: bool = False) -> str:
    # Translators: a date in Django's notation, such as "Tue, Jan 5".
    first, last = (formats.date_format(each, _("D, M j")) for each in dates)
    when = first if first == last else f"{first} – {last}"
    return (_("Ready to collect %s") if is_pickup else _("Arrives %s")) % when
