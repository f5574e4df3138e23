"""Rates, daily token budgets and the monthly cap in money.

Each limit is a chain of scopes from the person out to the site. Guests together have one share
of the site's allowance and new accounts another, so that whatever strangers do, with however many
addresses and accounts, the rest is left for known customers.
"""

import time
from dataclasses import dataclass
from datetime import date

from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

import precompiled
from agentcore import Usage
from chat import alerts, costs
from chat.conf import config
from chat.errors import BudgetSpent, TooFast
from chat.models import Alert, Spend
from chat.visitors import Visitor


def _scopes(visitor: Visitor, *, user: int, guest: int, site: int) -> dict[str, float]:
    limits = config().limits
    if visitor.standing == "guest":
        return {
            f"guests at {visitor.address}": guest,
            "all guests": site * limits.guest_share,
            "site": site,
        }
    if visitor.standing == "newcomer":
        return {
            f"user {visitor.user.pk}": user,
            f"newcomers at {visitor.address}": user * limits.newcomers_per_address,
            "all newcomers": site * limits.newcomer_share,
            "site": site,
        }
    return {f"user {visitor.user.pk}": user, "site": site}


def _count(what: str, scopes: dict[str, float], seconds: int) -> None:
    window = int(time.time() // seconds)
    # From the narrowest scope out: what one person is refused is never counted against the rest.
    for scope, cap in scopes.items():
        key = f"clerk:{what}:{window}:{scope.replace(' ', '-')}"
        if (1 if cache.add(key, 1, 2 * seconds) else cache.incr(key)) > cap:
            raise TooFast(_("That is too many requests at once. Please wait a little."))


def _own(visitor: Visitor, cap: int) -> dict[str, float]:
    return {f"user {visitor.user.pk}" if visitor.user else f"guests at {visitor.address}": cap}


def count_message(visitor: Visitor) -> None:
    limits = config().limits
    scopes = _scopes(
        visitor,
        user=limits.user_messages_per_minute,
        guest=limits.guest_messages_per_minute,
        site=limits.site_messages_per_minute,
    )
    _count("messages", scopes, 60)


def count_action(visitor: Visitor) -> None:
    _count("actions", _own(visitor, config().limits.actions_per_minute), 60)


def count_conversation(visitor: Visitor) -> None:
    _count("conversations", _own(visitor, config().limits.conversations_per_hour), 3600)


def count_handoff(visitor: Visitor) -> None:
    cap = config().limits.handoffs_per_hour
    _count("handoffs", _scopes(visitor, user=cap, guest=cap, site=cap * 100), 3600)


@dataclass(frozen=True)
class Reservation:
    day: date
    scopes: tuple[str, ...]
    tokens: int
    tariff: costs.Tariff
    billed_on: date
    """In the site's time zone, where `day` is UTC's."""
    held: int

    def lock(self) -> dict[str, int]:
        """The tokens used so far. Every turn locks in the same order, so none can deadlock."""
        return dict(_used(self.day, self.scopes, True))

    def open(self) -> None:
        """Make the rows of the scopes that have used nothing today."""
        known = dict(_used(self.day, self.scopes, False))
        missing = [Spend(day=self.day, scope=scope) for scope in self.scopes if scope not in known]
        Spend.objects.bulk_create(missing, ignore_conflicts=True)


@precompiled.select
def _used(day: date, scopes: tuple[str, ...], lock: bool) -> QuerySet[Spend, tuple[str, int]]:
    rows = Spend.objects.select_for_update() if lock else Spend.objects.all()
    return rows.filter(day=day, scope__in=scopes).order_by("scope").values_list("scope", "tokens")


@precompiled.update
def _spend(day: date, scopes: tuple[str, ...], tokens: int) -> precompiled.Changes:
    return Spend.objects.filter(day=day, scope__in=scopes), {"tokens": F("tokens") + tokens}


def reserve(visitor: Visitor, most: Usage) -> Reservation:
    """Set aside the most that a model request can use and cost, or raise `BudgetSpent`."""
    try:
        return _reserve(visitor, most)
    except _NoRoom as full:
        # Out here, because the refusal has rolled its transaction back.
        if full.is_lasting:
            alerts.cap_reached(Alert.Kind.SPENT, costs.today(), full.cap)
        raise BudgetSpent(_("This month's allowance for the AI model is used up.")) from None


@dataclass
class _NoRoom(Exception):
    cap: int
    is_lasting: bool
    """Not merely the doing of requests under way, which will give back most of what they hold."""


@transaction.atomic
def _reserve(visitor: Visitor, most: Usage) -> Reservation:
    limits = config().limits
    caps = _scopes(
        visitor,
        user=limits.user_tokens_per_day,
        guest=limits.guest_tokens_per_day,
        site=limits.site_tokens_per_day,
    )
    tariff = costs.tariff(lock=True)
    held = 0 if tariff.cap is None else tariff.price(most)
    reservation = Reservation(
        timezone.now().date(), tuple(sorted(caps)), most.total, tariff, costs.today(), held
    )
    if tariff.cap is not None:
        month = costs.month_of(reservation.billed_on)
        if month.cost + month.held + held > tariff.cap:
            is_lasting = month.cost + held > tariff.cap or month.cost >= alerts.NEARLY * tariff.cap
            raise _NoRoom(tariff.cap, is_lasting)
    reservation.open()
    if any(used + most.total > caps[scope] for scope, used in reservation.lock().items()):
        raise BudgetSpent(_("Today's allowance for the AI model is used up."))
    _spend(reservation.day, reservation.scopes, most.total)
    if held:
        costs.count(reservation.billed_on, held=held)
    return reservation


def settle(reservation: Reservation, used: Usage) -> None:
    """Put what the request really used in the place of what was set aside."""
    day, cap = reservation.billed_on, reservation.tariff.cap
    with transaction.atomic():
        if connection.features.has_select_for_update:
            reservation.lock()
        _spend(reservation.day, reservation.scopes, used.total - reservation.tokens)
        costs.count(
            day,
            requests=int(used.total > 0),
            input_tokens=used.input_tokens,
            cached_tokens=used.cached_tokens,
            output_tokens=used.output_tokens,
            cost=reservation.tariff.price(used),
            held=-reservation.held,
        )
    if cap and (cost := costs.month_of(day).cost) >= alerts.NEARLY * cap:
        alerts.cap_reached(Alert.Kind.SPENT if cost >= cap else Alert.Kind.NEARLY, day, cap)
