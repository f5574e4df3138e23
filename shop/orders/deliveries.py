"""Preparing an order, and getting it to the customer in one parcel or several."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import NotFound, ShopError
from shop.orders.changes import Change, listing
from shop.orders.models import Order, Parcel, ParcelLine


@dataclass(frozen=True)
class Tracking:
    carrier: str = ""
    tracking_number: str = ""
    tracking_url: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, asdict(self).values()))


def prepare(change: Change) -> None:
    """Start preparing, after which the customer can no longer change the order."""
    _require_paid(change.order)
    if change.order.status != Order.Status.CONFIRMED:
        raise ShopError("already_started", _("Preparation has already started."))
    change.order.status = Order.Status.PREPARING
    change.note(_("We are preparing the order."), _("Being prepared"))


def ship(change: Change, tracking: Tracking, quantities: Mapping[int, int] | None = None) -> Parcel:
    """Send a parcel with these units, by line id, or else with all that is left to send."""
    _require_paid(change.order)
    waiting = {line: line.to_ship for line in change.lines if line.to_ship}
    units = change.units(quantities) if quantities else waiting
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
    change.note(_("Shipped %s.") % listing(units), _("On its way"))
    if str(tracking):
        change.note(_("Tracking: %s") % tracking)
    update_status(change)
    return parcel


def correct_tracking(change: Change, parcel_id: int, tracking: Tracking) -> None:
    parcel = _parcel(change, parcel_id)
    change.order.parcels.filter(pk=parcel.pk).update(**asdict(tracking))
    change.note(_("Tracking corrected to: %s") % tracking, _("New tracking details"))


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
    change.note(f"{parcel}: {status.label}. {note}".strip(), str(status.label))
    update_status(change)


def confirm_receipt(change: Change, parcel_id: int | None = None) -> None:
    """The customer says that a parcel has come: the one named, or all that are on their way."""
    on_the_way = change.order.parcels.filter(delivered=None).values_list("pk", flat=True)
    parcels = list(on_the_way) if parcel_id is None else [parcel_id]
    if not parcels:
        raise ShopError("nothing_on_its_way", _("No parcel of this order is on its way."))
    for pk in parcels:
        track(change, pk, Parcel.Status.DELIVERED, _("Confirmed by the customer."))


def update_status(change: Change) -> None:
    """Once there is a parcel, the order's status follows from its lines and parcels."""
    order = change.order
    if not (arrivals := list(order.parcels.values_list("delivered", flat=True))):
        return
    if any(line.to_ship for line in change.lines):
        order.status = Order.Status.PARTLY_SHIPPED
    else:
        order.status = Order.Status.DELIVERED if all(arrivals) else Order.Status.SHIPPED


def _parcel(change: Change, pk: int) -> Parcel:
    if parcel := change.order.parcels.filter(pk=pk).first():
        return parcel
    raise NotFound(_("This order has no such parcel. Use the id of one of its parcels."))


def _require_paid(order: Order) -> None:
    if order.is_closed:
        raise ShopError("order_closed", _("This order is closed, so nothing can be sent."))
    if order.due:
        raise ShopError(
            "not_paid", _("%s is still to pay. Wait for the payment.") % money.display(order.due)
        )
