"""Dates as people write them: 2024-02-01, 1.2.2024, 2/13/24 6:30 PM and 1 Feb 2024."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Literal, TypeAlias

from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _

Order: TypeAlias = Literal["dmy", "mdy"]

_CLOCK = re.compile(
    r"(?:T|,?\s)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?(?:([AP])M)?\s?(Z|UTC|[+-]\d\d:?\d\d)?$",
    re.IGNORECASE,
)
_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)([/.-])\s?(\d\d?)\2\s?(\d{4}|\d\d)")
_UNAMBIGUOUS = ["%Y %m %d", "%Y%m%d"] + [
    pattern.replace("%b", month).replace("%Y", year)
    for pattern in ("%d %b %Y", "%b %d %Y")
    for month in ("%b", "%B")
    for year in ("%Y", "%y")
]
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def order_of(text: str) -> Order | None:
    """The order of day and month that a date gives away, if it does."""
    if match := _DAY_OR_MONTH_FIRST.fullmatch(_CLOCK.sub("", text[:60])):
        if int(match[1]) > 12:
            return "dmy"
        if int(match[3]) > 12:
            return "mdy"
        if match[2] == ".":
            return "dmy"
    return None


def read(text: str, order: Order | None, *, end: bool = False) -> datetime:
    """A moment, in the shop's time zone unless it names one. Raises `ValueError`.

    An `end` with no time of day, or in the day's last minute, takes in the whole day.
    """
    text = text[:60]
    day = _day(_CLOCK.sub("", text), order_of(text) or order)
    moment: datetime | None = None
    if day and 1900 < day.year < 9999:
        with suppress(ValueError):
            moment = _at(day, _CLOCK.search(text), end)
    if moment is None:
        raise ValueError(
            _('"%s" is not a date. Write it as 2030-12-31 or 2030-12-31 18:00.') % text
        )
    if end and moment.time() >= time(23, 59):
        moment = moment.replace(second=0, microsecond=0) + timedelta(minutes=1)
    return moment if timezone.is_aware(moment) else timezone.make_aware(moment)


def _at(day: date, clock: re.Match[str] | None, end: bool) -> datetime | None:
    if not clock:
        return datetime.combine(day, time.max if end else time.min)
    hour = int(clock[1])
    if clock[3]:
        hour = hour % 12 + (12 if clock[3].upper() == "P" else 0)
    zone = (clock[4] or "").upper().replace("UTC", "Z")
    return parse_datetime(f"{day} {hour}{clock[2]}{zone}")


def _day(text: str, order: Order | None) -> date | None:
    if match := _DAY_OR_MONTH_FIRST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if not order and first != second:
            message = _(
                '"%s" could have the day or the month first. Write it as year-month-day, or give '
                "the order with --dates."
            )
            raise ValueError(message % text)
        day, month = (first, second) if order == "dmy" else (second, first)
        text = f"{year + 2000 if year < 100 else year} {month} {day}"
    elif re.fullmatch(r"[3-7]\d{4}", text):
        return _SPREADSHEET_EPOCH + timedelta(days=int(text))
    words = re.sub(r"[\s,./-]+", " ", text)
    for pattern in _UNAMBIGUOUS:
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()  # noqa: DTZ007
    return None
