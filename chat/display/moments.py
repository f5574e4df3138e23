"""Dates and times in the zone that the site's middleware sets, on cards and in forms alike."""

from datetime import datetime

from django.conf import settings
from django.utils import formats, timezone
from django.utils.dateparse import parse_date, parse_datetime


def zone() -> str:
    return timezone.get_current_timezone_name().replace("_", " ")


def shown(text: str) -> str:
    """Nothing, if the text is no date."""
    try:
        if day := parse_date(text):
            return formats.date_format(day)
    except ValueError:
        return ""
    moment = _local(text)
    return formats.date_format(moment, "DATETIME_FORMAT") if moment else ""


def for_input(text: str) -> str:
    """As a `datetime-local` field holds it, and gives it back."""
    if not (moment := _local(text)):
        return ""
    return moment.replace(tzinfo=None).isoformat(timespec="seconds" if moment.second else "minutes")


def read(text: str) -> str:
    """What was typed, with the offset that the zone has at that time."""
    moment = _local(text)
    if moment and timezone.is_naive(moment) and settings.USE_TZ:
        return timezone.make_aware(moment).isoformat()
    return text


def _local(text: str) -> datetime | None:
    try:
        moment = parse_datetime(text)
        return timezone.localtime(moment) if moment and timezone.is_aware(moment) else moment
    except (ValueError, OverflowError):
        return None
