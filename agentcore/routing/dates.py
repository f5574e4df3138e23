"""The days that words name: "today", "last week", "in March", "the past 30 days"."""

import contextlib
import re
from datetime import date, timedelta

Period = tuple[date, date]
"""The first day and the last."""

_MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
_DAY = timedelta(days=1)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}


def period(text: str, today: date) -> tuple[Period, str] | None:
    """The period, and the words that name it. A month with no year is the latest such."""
    text = text.lower()
    if days := _written(text):
        found = min(days), max(days)
        words = " ".join(map(str, days))
    elif match := re.search(r"\b(?:(today)|yesterday)", text):
        found, words = (today, today) if match[1] else (today - _DAY, today - _DAY), match[0]
    elif match := re.search(r"\b(?:last|past) ([1-9]\d{0,2}) (day|week|month|year)s?\b", text):
        found, words = (today - (int(match[1]) * _DAYS_IN[match[2]] - 1) * _DAY, today), match[0]
    elif match := re.search(r"\b(this|last|previous) (week|month|quarter|year)", text):
        found, words = (_start(today, match[2]), today), match[0]
        if match[1] != "this":
            found = _start(found[0] - _DAY, match[2]), found[0] - _DAY
    elif match := re.search(rf"\b(?!may (?:i|we|be)\b)({'|'.join(_MONTHS)})\b( 20\d\d\b)?", text):
        month = _MONTHS.index(match[1]) + 1
        first = date(int(match[2] or today.year - (month > today.month)), month, 1)
        found, words = (first, (first + 31 * _DAY).replace(day=1) - _DAY), match[0]
    elif match := re.search(r"\b(?:in|for|of) (20\d\d)\b", text):
        found, words = (date(int(match[1]), 1, 1), date(int(match[1]), 12, 31)), match[0]
    else:
        return None
    is_open = len(days) < 2 and re.search(r"\bsince\b", text)
    return ((found[0], today), f"since {words}") if is_open else (found, words)


def _written(text: str) -> list[date]:
    days = []
    for written in re.findall(r"\b\d{4}-\d\d-\d\d\b", text):
        with contextlib.suppress(ValueError):
            days.append(date.fromisoformat(written))
    return days


def _start(day: date, unit: str) -> date:
    if unit == "week":
        return day - day.weekday() * _DAY
    return day.replace(month=day.month - (day.month - 1) % _MONTHS_IN[unit], day=1)
