"""What shoppers sought and did not find, by the day, and with no trace of who they were.

A search only counts in memory, so it never waits for the database. A thread stores the counts.
"""

import re
import threading
import time
import unicodedata
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.core import money
from shop.core.rates import RateLimit
from shop.discovery.models import MissedSearch
from shop.giftcards import codes
from shop.jobs import background
from shop.orders.daily_totals import day_of
from shop.orders.reports import Period
from shop.sales.browsing import Filters, Outcome, Page
from shop.sales.search import sentences
from shop.sales.search.words import fold

KEPT = timedelta(days=366)
#: Beyond this, the day's least sought make room.
ROWS_A_DAY = 300
#: How many different searches a process holds until they are stored.
MAX_PENDING = 300
MAX_LENGTH = 100
#: Between two writes of a process, however many search.
REST_SECONDS = 1
#: So that one visitor cannot crowd the others out.
FROM_ONE_NETWORK = RateLimit("missed_searches", 100)

#: An email address, or seven digits with no word between them, as in a phone's or a card's number.
_PERSONAL = re.compile(r"\S@|@\s*[\w-]+\.\w|\bat\W+\w+\W+dot\b|\d(?:[\W_]{0,3}\d){6}")

_pending: Counter[tuple[date, str, str, Outcome]] = Counter()
_guard = threading.Lock()


@dataclass(frozen=True)
class Sought:
    words: str
    filters: str
    searches: int
    #: Of those, how many gave no product, and how many only near matches.
    nothing: int
    near: int


def note(shopper: Shopper, filters: Filters, page: Page) -> None:
    """Call with the first page of a shopper's search."""
    if page.outcome == Outcome.FOUND or (shopper.user and shopper.user.is_staff):
        return
    words, limits = _plain(filters.q).lower().strip(" ?!.,"), _plain(_describe(filters))
    if re.search(codes.IN_TEXT, filters.q):
        return
    if not words or _PERSONAL.search(words) or _PERSONAL.search(limits):
        return
    # The clerk searches for whole messages, and "do you have a cagoule" is a wish for a cagoule.
    wanted = sentences.said(sentences.scan(fold(words)))
    words = " ".join(words.split()[-len(wanted.split()) :])
    key = day_of(timezone.now()), words[:MAX_LENGTH], limits[:MAX_LENGTH], page.outcome
    if FROM_ONE_NETWORK.allows(shopper.network):
        with _guard:
            if key in _pending or len(_pending) < MAX_PENDING:
                _pending[key] += 1
        transaction.on_commit(
            lambda: background.start("missed searches", _keep_storing), robust=True
        )


def store() -> None:
    """Write what this process has noted. If the database refuses, those few counts are lost."""
    with _guard:
        noted = sorted(_pending.items())
        _pending.clear()
    if not noted:
        return
    with transaction.atomic():
        for (day, words, filters, outcome), times in noted:
            row, _new = MissedSearch.objects.get_or_create(day=day, words=words, filters=filters)
            column = "near" if outcome == Outcome.NEAR else "nothing"
            MissedSearch.objects.filter(pk=row.pk).update(**{column: F(column) + times})
        for day in {day for (day, *_rest), _times in noted}:
            rows = MissedSearch.objects.filter(day=day).order_by(-F("nothing") - F("near"), "-pk")
            MissedSearch.objects.filter(pk__in=rows.values("pk")[ROWS_A_DAY:]).delete()


def forget_old() -> None:
    MissedSearch.objects.filter(day__lte=day_of(timezone.now()) - KEPT).delete()


def most_sought(period: Period, limit: int) -> list[Sought]:
    store()
    rows = MissedSearch.objects.filter(day__range=(period.start, period.end))
    sums = rows.values_list("words", "filters").annotate(
        searches=Sum(F("nothing") + F("near")), empty=Sum("nothing"), close=Sum("near")
    )
    return [Sought(*row) for row in sums.order_by("-searches", "-empty", "words")[:limit]]


def _keep_storing() -> None:
    while _pending:
        store()
        time.sleep(REST_SECONDS)


def _describe(filters: Filters) -> str:
    """Without these, "jacket" would seem not to be sold when none is under $20."""
    prices = (("≥", filters.min_price), ("≤", filters.max_price))
    parts = [
        filters.category,
        *(f"{name}: {', '.join(values)}" for name, values in filters.options.items()),
        *(f"{sign} {money.display(price)}" for sign, price in prices if price is not None),
        _("In stock") if filters.in_stock else "",
        _("Sale") if filters.on_sale else "",
    ]
    return " · ".join(filter(None, parts))


def _plain(text: str) -> str:
    """With a full-width @ as a plain one, and nothing that cannot be seen or stored."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    return "".join(filter(str.isprintable, spaced))
