"""Preparing an order, and getting it to the customer in one parcel or several."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from urllib.parse import quote

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import NotFound, ShopError
from shop.orders import funds, signals
from shop.orders.changes import Change, listing
from shop.orders.models import Order, Parcel, ParcelLine
from shop.orders.models.parcels import MAX_LINK

FULFIL = "orders.fulfil_order"


@dataclass(frozen=True)
class Tracking:
    carrier: str = ""
    tracking_number: str = ""
    tracking_url: str = ""

    @classmethod
    def of(cls, parcel: Parcel) -> "Tracking":
        return cls(parcel.carrier, parcel.tracking_number, parcel.tracking_url)

    def __str__(self) -> str:
        return " ".join(filter(None, asdict(self).values()))


def prepare(change: Change) -> None:
    """Start preparing, after which the customer can no longer change the order."""
    require_unprepared(change.order)
    change.order.status = Order.Status.PREPARING
    change.note(_("We are preparing the order."), _("Being prepared"))


def ship(change: Change, tracking: Tracking, quantities: Mapping[int, int] | None = None) -> Parcel:
    """Send a parcel with these units, by line id, or else with all that is left to send."""
    require_paid(change.order)
    units = change.units(quantities) if quantities else change.to_ship
    if not units:
        raise ShopError("nothing_to_ship", _("Nothing is left to ship on this order."))
    for line, quantity in units.items():
        if quantity > line.to_ship:
            raise ShopError(
                "quantity",
                _("Only %(count)s of %(item)s left to ship.")
                % {"count": line.to_ship, "item": line},
            )
        line.shipped += quantity
    change.save_counts()
    parcel = change.order.parcels.create(**asdict(tracking))
    ParcelLine.objects.bulk_create(
        ParcelLine(parcel=parcel, line=line, quantity=quantity) for line, quantity in units.items()
    )
    parcel.timeline.create(status=parcel.status)
    rest = change.to_ship
    subject = _("Part of it is on its way") if rest else _("On its way")
    change.note(_("Shipped %s.") % listing(units), subject)
    if str(tracking):
        change.note(_("Tracking: %s") % tracking)
    if rest:
        change.note(_("Still to ship: %s.") % listing(rest))
    funds.hand_over(change)
    update_status(change)
    change.announce(signals.order_shipped, parcel=parcel)
    return parcel


def correct_tracking(change: Change, parcel_id: int, **corrected: str) -> None:
    """Change some of a parcel's `Tracking`. A link that holds the old number gets the new one."""
    parcel = _parcel(change, parcel_id)
    old = Tracking.of(parcel)
    new = replace(old, **corrected)
    if old.tracking_number and new.tracking_number and new.tracking_url == old.tracking_url:
        number = rf"(?<=[/=#]){re.escape(quote(old.tracking_number))}(?=$|[/?&#])"
        link = re.sub(number, quote(new.tracking_number, safe=""), old.tracking_url)
        new = replace(new, tracking_url=link if len(link) <= MAX_LINK else "")
    if new == old:
        change.staff_notes.append(_("The tracking details stay as they were."))
        return
    change.order.parcels.filter(pk=parcel.pk).update(**asdict(new))
    names = {"items": parcel.contents, "tracking": str(new) or _("none")}
    step = _("Tracking for the parcel with %(items)s corrected to: %(tracking)s")
    change.note(step % names, _("New tracking details"))


def track(change: Change, parcel_id: int, status: Parcel.Status, note: str = "") -> None:
    """Add to a parcel's timeline."""
    parcel = _parcel(change, parcel_id)
    if parcel.delivered:
        raise ShopError("already_delivered", _("That parcel has already been delivered."))
    parcel.status = status
    if status == Parcel.Status.DELIVERED:
        parcel.delivered = timezone.now()
    parcel.save()
    parcel.timeline.create(status=status, note=note)
    update_status(change)
    change.note(f"{parcel.description}. {status.label}. {note}".strip())
    change.subject = _news(change.order, status)


def _news(order: Order, status: Parcel.Status) -> str:
    """An email's subject. A bare status would be read as the whole order's."""
    is_only_parcel = order.status == Order.Status.SHIPPED and order.parcels.count() == 1
    if is_only_parcel or order.status == Order.Status.DELIVERED:
        return str(status.label)
    if status == Parcel.Status.DELIVERED:
        return _("One parcel has arrived")
    return _("One parcel: %s") % status.label


def confirm_receipt(change: Change, parcel: int | None = None) -> None:
    """The customer says that a parcel has come: the one named, or all that are on their way."""
    on_the_way = [each.pk for each in _parcels(change.order) if each.is_awaited]
    parcels = on_the_way if parcel is None else [parcel]
    if not parcels:
        raise ShopError("nothing_on_its_way", _("No parcel of this order is on its way."))
    for pk in parcels:
        track(change, pk, Parcel.Status.DELIVERED, _("Confirmed by the customer."))


def update_status(change: Change) -> None:
    """Once there is a parcel, the order's status follows from its lines and parcels."""
    order = change.order
    if order.is_closed or not (parcels := _parcels(order)):
        return
    if change.to_ship:
        order.status = Order.Status.PARTLY_SHIPPED
    elif any(each.delivered for each in parcels) and not any(each.is_awaited for each in parcels):
        order.status = Order.Status.DELIVERED
    else:
        order.status = Order.Status.SHIPPED


def _parcels(order: Order) -> list[Parcel]:
    return list(Parcel.objects.filter(order=order).prefetch_related("lines__line"))


def _parcel(change: Change, pk: int) -> Parcel:
    if parcel := next((each for each in _parcels(change.order) if each.pk == pk), None):
        return parcel
    raise NotFound(_("This order has no such parcel. Use the id of one of its parcels."))


def require_unprepared(order: Order) -> None:
    require_paid(order)
    if order.status != Order.Status.CONFIRMED:
        raise ShopError("already_started", _("Preparation has already started."))


def require_paid(order: Order) -> None:
    if order.is_closed:
        raise ShopError("order_closed", _("This order is closed, so nothing can be sent."))
    if order.cash_awaited:
        why = _("The rest ships once the %s that its parcel collects has come.")
        raise ShopError("not_paid", why % money.display(order.cash_awaited))
    if order.due and not order.on_delivery:
        raise ShopError(
            "not_paid", _("%s is still to pay. Wait for the payment.") % money.display(order.due)
        )
    funds.require_undisputed(order)
