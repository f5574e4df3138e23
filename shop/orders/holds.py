"""How much stock, and how many coupon uses, a buyer can hold unpaid.

Sessions, addresses and accounts cost nothing, so orders count together by network as well as by
account. They do not count by email: anyone could then use up another person's allowance.
An order that is paid on delivery counts until its cash is booked, so this also limits what is
shipped to a stranger.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.core.money import Money
from shop.coupons.models import Use
from shop.deposits import services as deposits
from shop.orders.models import Hold, Order, OrderLine, Parcel
from shop.payments import sources
from shop.payments.cash import CashGateway
from shop.payments.gateways import Kind


@dataclass(frozen=True)
class Allowance:
    orders: int
    units: int


#: Apart, so that a neighbour's unpaid transfers never keep anyone from paying by card.
FOR_DAYS = Allowance(orders=5, units=100)
FOR_MINUTES = Allowance(orders=10, units=250)
#: No allowance applies while an account has paid in a twentieth of what it holds unpaid.
TRUST = 20
#: Or else a stranger could refuse five parcels, and have the next five sent.
REFUSALS_COUNT_FOR = timedelta(days=90)
_UNPAID = Q(status=Order.Status.UNPAID) | Q(
    Q(cash_awaited__gt=0) | Q(total__gt=F("credited") + F("held")), on_delivery=True
)


def is_trusted(user: User | None, worth: Money, *, besides: int = 0) -> bool:
    """Whether goods of this `worth` may join the account's unpaid orders, `besides` that one.

    Only money counts: a verified address can be had for nothing.
    """
    if user is None or user.is_staff:
        return user is not None
    unpaid = _UNPAID & ~Q(pk=besides)
    sums = user.orders.aggregate(
        paid=Sum("held", default=0), unpaid=Sum("subtotal", filter=unpaid, default=0)
    )
    paid_in: Money = deposits.balance(user) + sums["paid"]
    return paid_in > 0 and bool(worth + sums["unpaid"] <= TRUST * paid_in)


def start(order: Order, network: str, *, trusted: bool) -> None:
    """Count a new unpaid order, or refuse it."""
    if network and not trusted:
        Hold.objects.create(order=order, network=network)
    _require_room(order, trusted)


@contextmanager
def watching(order: Order) -> Iterator[None]:
    """Refuse a change that holds more, or for longer, if the allowance has no room for it."""
    if not _is_unpaid(order):
        yield
        return
    was_long, units, cash = _is_long(order), _units([order.pk]), order.cash_to_collect
    yield
    if ships_more := order.cash_to_collect > cash:
        CashGateway().check(order.cash_to_collect)
    has_grown = ships_more or _is_long(order) > was_long or _units([order.pk]) > units
    if _is_unpaid(order) and has_grown:
        _require_room(order, is_trusted(order.customer, order.subtotal, besides=order.pk))


def forget_settled() -> None:
    Hold.objects.exclude(Exists(Order.objects.filter(_counted(), pk=OuterRef("order")))).delete()


def _require_room(order: Order, trusted: bool) -> None:
    if trusted and not order.offers:
        return
    together = [order.pk, *_others(order)]
    _require_coupons_left(order, together)
    allowance = FOR_DAYS if _is_long(order) else FOR_MINUTES
    if trusted or (len(together) <= allowance.orders and _units(together) <= allowance.units):
        return
    if (units := _units([order.pk])) > allowance.units:
        why = _("We can set aside up to %s items for an order paid this way.") % allowance.units
    else:
        why = _("Other orders from you or your network are not paid yet.")
    raise ShopError("too_much_unpaid", f"{why} {_way_forward(order, units)}")


def _others(order: Order) -> QuerySet[Order, int]:
    """The unpaid orders that share this one's allowance."""
    # Orders that are placed at once must see each other, and a network has no row to lock.
    Shop.objects.select_for_update(no_key=True).first()
    same = Q(hold__network__in=Hold.objects.filter(order=order).values("network"))
    if order.customer_id:
        same |= Q(customer=order.customer_id)
    long = Q(expires__gt=_soon()) | Q(on_delivery=True)
    unpaid = Order.objects.filter(same, long if _is_long(order) else ~long)
    return unpaid.filter(_counted()).exclude(pk=order.pk).values_list("pk", flat=True)


def _require_coupons_left(order: Order, together: list[int]) -> None:
    # Nobody can take an automatic discount off their cart, so it must not stand in their way.
    by_code = Use.objects.filter(order=order.pk, coupon__is_automatic=False)
    scarce = by_code.exclude(coupon__total_limit=None).values("coupon")
    held = Use.objects.filter(coupon__in=scarce, order__in=together)
    for code, limit, uses in held.values_list("coupon__code", "coupon__total_limit").annotate(
        uses=Count("pk")
    ):
        # Both allowances together leave a use for others, if there are three or more.
        if uses > max(limit // 10, 2 if limit > 4 else 1):
            why = _("%s is on other orders from you or your network that are not paid yet.") % code
            raise ShopError("too_much_unpaid", f"{why} {_way_forward(order, _units([order.pk]))}")


def _way_forward(order: Order, units: int) -> str:
    """The other orders may be a neighbour's, which this buyer can neither pay nor cancel."""
    takes_cards = any(gateway.kind == Kind.CARD for gateway in sources.offered(None))
    if takes_cards and _is_long(order) and units <= FOR_MINUTES.units:
        return _("You can pay by card instead.")
    if order.customer_id:
        return _("You can top up your deposit first, and pay from that.")
    return _("You can sign in or sign up, top up your deposit, and pay from that.")


def _soon() -> datetime:
    # With an hour to spare, since a gateway may keep its page open longer than it was asked to.
    window: timedelta = settings.SHOP_PAYMENT_WINDOW
    return timezone.now() + window + timedelta(hours=1)


def _counted() -> Q:
    """The orders that are unpaid, and those that lately came back unpaid."""
    since = timezone.now() - REFUSALS_COUNT_FOR
    was_sent = Exists(Parcel.objects.filter(order=OuterRef("pk")))
    return _UNPAID | Q(was_sent, on_delivery=True, status=Order.Status.CANCELLED, created__gt=since)


def _is_unpaid(order: Order) -> bool:
    return order.status == Order.Status.UNPAID or bool(order.cash_to_collect)


def _is_long(order: Order) -> bool:
    return order.on_delivery or bool(order.expires and order.expires > _soon())


def _units(orders: list[int]) -> int:
    """Only those whose stock is counted: nothing else is kept from other buyers."""
    lines = OrderLine.objects.filter(order__in=orders, variant__stock__isnull=False)
    return int(lines.aggregate(units=Sum("quantity", default=0))["units"])
