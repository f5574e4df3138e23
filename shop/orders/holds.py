"""How much stock, and how many coupon uses, someone who has never paid can hold unpaid.

Sessions, addresses and accounts cost nothing, so orders count together by network as well as by
account. They do not count by email: anyone could then use up another person's allowance.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.coupons.models import Use
from shop.deposits import services as deposits
from shop.orders import access
from shop.orders.models import Hold, Order, OrderLine


@dataclass(frozen=True)
class Allowance:
    orders: int
    units: int


#: Apart, so that a neighbour's unpaid transfers never keep anyone from paying by card.
FOR_DAYS = Allowance(orders=5, units=100)
FOR_MINUTES = Allowance(orders=10, units=250)
USES_OF_A_COUPON = 2


def is_proven(user: User | None) -> bool:
    """A verified address is no proof here: one can be had for nothing."""
    return bool(user and (user.is_staff or deposits.balance(user) or access.has_bought(user)))


def start(order: Order, network: str) -> None:
    """Count a new unpaid order of an unproven buyer, or refuse it."""
    if network:
        Hold.objects.create(order=order, network=network)
    unpaid = _with_the_same_buyers(order)
    _require_room(order, unpaid)
    scarce = Use.objects.filter(order=order.pk).exclude(coupon__total_limit=None).values("coupon")
    held = Use.objects.filter(coupon__in=scarce, order__in=unpaid.values("pk"))
    counts = held.values_list("coupon__code").annotate(uses=Count("pk"))
    for code, _uses in counts.filter(uses__gt=USES_OF_A_COUPON):
        words = _("%s is on other orders from here that are not paid yet. Pay or cancel one first.")
        raise ShopError("too_much_unpaid", words % code)


@contextmanager
def watching(order: Order) -> Iterator[None]:
    """Refuse a change that holds more, or for longer, if the allowance has no room for it."""
    if order.status != Order.Status.UNPAID or is_proven(order.customer):
        yield
        return
    was_long, units = _is_long(order), _units([order.pk])
    yield
    has_grown = _is_long(order) > was_long or _units([order.pk]) > units
    if order.status == Order.Status.UNPAID and has_grown:
        _require_room(order, _with_the_same_buyers(order))


def forget_settled() -> None:
    Hold.objects.exclude(order__status=Order.Status.UNPAID).delete()


def _with_the_same_buyers(order: Order) -> QuerySet[Order]:
    # Orders that are placed at once must see each other, and a network has no row to lock.
    Shop.objects.select_for_update(no_key=True).first()
    same = Q(pk=order.pk) | Q(hold__network__in=Hold.objects.filter(order=order).values("network"))
    if order.customer_id:
        same |= Q(customer=order.customer_id)
    return Order.objects.filter(same, status=Order.Status.UNPAID)


def _require_room(order: Order, unpaid: QuerySet[Order]) -> None:
    is_long, long = _is_long(order), Q(expires__gt=_soon())
    allowance = FOR_DAYS if is_long else FOR_MINUTES
    others = list(
        unpaid.exclude(pk=order.pk).filter(long if is_long else ~long).values_list("pk", flat=True)
    )
    if len(others) < allowance.orders and _units([order.pk, *others]) <= allowance.units:
        return
    if _units([order.pk]) > allowance.units:
        words = _(
            "We can set aside up to %s items for a first order paid this way. Order fewer, or sign "
            "in, top up your deposit and pay from that."
        )
        raise ShopError("too_much_unpaid", words % allowance.units)
    raise ShopError(
        "too_much_unpaid",
        _("Other orders from here are not paid yet. Pay or cancel one, or pay another way."),
    )


def _soon() -> datetime:
    # With an hour to spare, since a gateway may keep its page open longer than it was asked to.
    window: timedelta = settings.SHOP_PAYMENT_WINDOW
    return timezone.now() + window + timedelta(hours=1)


def _is_long(order: Order) -> bool:
    return bool(order.expires and order.expires > _soon())


def _units(orders: list[int]) -> int:
    """Only those whose stock is counted: nothing else is kept from other buyers."""
    lines = OrderLine.objects.filter(order__in=orders, variant__stock__isnull=False)
    return int(lines.aggregate(units=Sum("quantity", default=0))["units"])
