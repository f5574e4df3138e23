"""Days and times, in the shop's zone."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any

from django.utils import formats, timezone

from shop.pricing import delivery
from shop.storefront.tags import register


@register.filter
def day(moment: datetime | str) -> str:
    return formats.date_format(_local(moment), "DATE_FORMAT")


@register.filter
def calendar_day(value: str) -> str:
    return formats.date_format(date.fromisoformat(value), "DATE_FORMAT")


@register.filter
def moment(moment: datetime | str) -> str:
    return formats.date_format(_local(moment), "DATETIME_FORMAT")


@register.filter
def last_minute(end: datetime | str) -> datetime:
    """An end at midnight reads as 11:59 p.m. of the day before, which nobody can mistake."""
    local = _local(end)
    return local - timedelta(minutes=1) if (local.hour, local.minute) == (0, 0) else local


@register.filter
def arrival(way: Mapping[str, Any]) -> str:
    dates = delivery.Arrival(*(date.fromisoformat(str(way[end])) for end in ("earliest", "latest")))
    return delivery.in_words(dates, is_pickup="pickup" in way)


def _local(moment: datetime | str) -> datetime:
    return timezone.localtime(datetime.fromisoformat(moment) if isinstance(moment, str) else moment)
