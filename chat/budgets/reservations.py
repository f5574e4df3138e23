"""Tokens and money, set aside before a model request and settled after it."""

import math
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import Model, Usage
from chat.budgets import alerts, costs
from chat.budgets.scopes import caps_for
from chat.conf import config
from chat.core.errors import BudgetSpent
from chat.core.visitors import Visitor
from chat.models import Alert, Reservation, Spend

FAIR_SHARE = 0.1
"""The most that one network may have used, as a part of what its whole group has left."""


def _lock_spend(reservation: Reservation) -> dict[str, int]:
    """The tokens used so far in each of its scopes, whose rows it locks."""
    locked = _spend(reservation).select_for_update().order_by("scope")
    return dict(locked.values_list("scope", "tokens"))


def _spend(reservation: Reservation) -> QuerySet[Spend]:
    return Spend.objects.filter(day=reservation.day, scope__in=reservation.scopes)


def most_for(model: Model, input_tokens: int) -> Usage:
    """The most that a request can use, whichever of the model and its fallbacks answers."""
    behind = most_for(model.fallback, 0).output_tokens if model.fallback else 0
    return Usage(input_tokens, max(model.max_output_tokens, behind))


def reserve(
    visitor: Visitor, most: Usage, turn: uuid.UUID | None = None, *, seconds: float = 0
) -> Reservation:
    """Set aside the most that a model request can use and cost, or raise `BudgetSpent`.

    A turn renews it. A request outside one says for how many `seconds` it may run.
    """
    # Every turn locks the prices, the scopes and the day in this order, so none can deadlock.
    with transaction.atomic():
        tariff, allowance = costs.tariff(lock=True), _Allowance.of(visitor)
        reservation = Reservation(
            turn=turn,
            day=timezone.now().date(),
            scopes=sorted(allowance.caps),
            tokens=most.total,
            input_tokens=most.input_tokens,
            billed_on=costs.today(),
            amount=tariff.price(most),
            expires=_lapse() + timedelta(seconds=seconds),
        )
        if is_granted := _fits_the_cap(reservation, tariff.cap) and allowance.fits(reservation):
            _spend(reservation).update(tokens=F("tokens") + most.total)
            reservation.save()
    if not is_granted:
        # Out here, so that the owner's alerts are not rolled back.
        raise BudgetSpent(_("The assistant is not available just now."))
    return reservation


def _fits_the_cap(reservation: Reservation, cap: int | None) -> bool:
    if cap is None:
        return True
    month = costs.month_of(reservation.billed_on)
    if month.cost + month.held + reservation.amount <= cap:
        return True
    # Requests under way give back most of what they hold, so the lack may be over in a moment.
    if month.cost + reservation.amount > cap or month.cost >= alerts.NEARLY * cap:
        alerts.cap_reached(Alert.Kind.SPENT, reservation.billed_on, cap)
    return False


@dataclass(frozen=True)
class _Allowance:
    """The tokens that a visitor may use in a day."""

    caps: dict[str, float]
    group: str = ""
    network: str = ""
    """These two are scopes, which only strangers have."""

    @classmethod
    def of(cls, visitor: Visitor) -> "_Allowance":
        limits = config().limits
        caps = caps_for(
            visitor,
            user=limits.user_tokens_per_day,
            guest=limits.guest_tokens_per_day,
            site=limits.site_tokens_per_day,
        )
        if visitor.standing == "customer":
            return cls(caps)
        network = f"{visitor.standing}s at {visitor.network or visitor.address}"
        return cls({network: math.inf, **caps}, f"all {visitor.standing}s", network)

    def fits(self, reservation: Reservation) -> bool:
        day = reservation.day
        rows = [Spend(day=day, scope=scope) for scope in reservation.scopes]
        Spend.objects.bulk_create(rows, ignore_conflicts=True)
        used = _lock_spend(reservation)
        after = {scope: used[scope] + reservation.tokens for scope in self.caps}
        # What is left shrinks with each network that takes its share, but never to nothing.
        is_unfair = bool(self.group) and used[self.network] > FAIR_SHARE * (
            self.caps[self.group] - used[self.group]
        )
        for scope in self.caps.keys() & alerts.ALLOWANCES:
            if after[scope] > self.caps[scope]:
                alerts.allowance_reached(Alert.Kind.USED_UP, day, scope)
            elif after[scope] >= alerts.NEARLY * self.caps[scope] or (
                is_unfair and scope == self.group
            ):
                alerts.allowance_reached(Alert.Kind.LOW, day, scope)
        return not is_unfair and all(after[scope] <= cap for scope, cap in self.caps.items())


def renew(turn: uuid.UUID) -> None:
    Reservation.objects.filter(turn=turn).update(expires=_lapse())


def _lapse() -> datetime:
    return timezone.now() + timedelta(seconds=config().limits.lease_seconds)


@transaction.atomic
def settle(reservation: Reservation, used: Usage) -> None:
    """Put what the request really used in the place of what was set aside, once."""
    tariff, day = costs.tariff(lock=True), reservation.billed_on
    if not Reservation.objects.filter(pk=reservation.pk).delete()[0]:
        return
    _lock_spend(reservation)
    _spend(reservation).update(tokens=F("tokens") + used.total - reservation.tokens)
    costs.count(
        day,
        requests=int(used.total > 0),
        input_tokens=used.input_tokens,
        cached_tokens=used.cached_tokens,
        output_tokens=used.output_tokens,
        cost=tariff.price(used),
    )
    if (cap := tariff.cap) and (cost := costs.month_of(day).cost) >= alerts.NEARLY * cap:
        alerts.cap_reached(Alert.Kind.SPENT if cost >= cap else Alert.Kind.NEARLY, day, cap)


def settle_abandoned() -> None:
    """Count the requests of workers that died, by their input: the provider had been sent that."""
    long_ago = timezone.now() - timedelta(seconds=config().limits.turn_seconds)
    for reservation in Reservation.objects.filter(expires__lt=long_ago):
        settle(reservation, Usage(reservation.input_tokens))
