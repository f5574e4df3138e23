"""Preparing an order, and getting it to the customer in one parcel or several."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from urllib.parse import quote

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import NotFound, ShopError
from shop.orders import carriers, funds, papers, signals
from shop.orders.changes import Change, Units, listing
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

    def completed(self, order: Order) -> "Tracking":
        """With the carrier and the link, where they were left out and can be told."""
        carrier = self.carrier or carriers.by_number(self.tracking_number)
        link = carriers.link(carrier, self.tracking_number, str(order.country))
        link = self.tracking_url or (link if len(link) <= MAX_LINK else "")
        return replace(self, carrier=carrier, tracking_url=link)

    def __str__(self) -> str:
        return " ".join(filter(None, asdict(self).values()))


def prepare(change: Change) -> None:
    """Start preparing, after which the customer can no longer change the order."""
    require_unprepared(change.order)
    change.order.status = Order.Status.PREPARING
    change.note(_("We are preparing the order."))


def ship(change: Change, tracking: Tracking, quantities: Mapping[int, int] | None = None) -> Parcel:
    """Send a parcel with these units, by line id, or else with all that is left to send."""
    require_paid(change.order)
    papers.require_current(change.order, change.lines)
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
    change.order.papers, tracking = {}, tracking.completed(change.order)
    parcel = change.order.parcels.create(**asdict(tracking))
    ParcelLine.objects.bulk_create(
        ParcelLine(parcel=parcel, line=line, quantity=quantity) for line, quantity in units.items()
    )
    parcel.timeline.create(status=parcel.status)
    _note_shipped(change, parcel, units)
    funds.hand_over(change)
    update_status(change)
    change.announce(signals.order_shipped, parcel=parcel)
    return parcel


def _note_shipped(change: Change, parcel: Parcel, units: Units) -> None:
    order, rest, tracking = change.order, change.to_ship, Tracking.of(parcel)
    if place := order.collected_at:
        names = {"items": listing(units), "place": place.address}
        step = _("Ready to collect at %(place)s: %(items)s.") % names
        subject = _("%s is partly ready to collect") if rest else _("%s is ready to collect")
    else:
        step = _("Shipped %s.") % listing(units)
        subject = _("%s: Part of it is on its way") if rest else _("%s is on its way")
    change.note(step, subject % order, mailed="")
    change.parcels.append(parcel)
    if str(tracking):
        change.note(_("Tracking: %s") % tracking, mailed="")
    if rest:
        step = _("Not ready yet: %s.") if place else _("Still to ship: %s.")
        change.note(step % listing(rest), mailed="")


def add_box(change: Change, tracking: Tracking) -> None:
    """One more box of what has just shipped, where nobody has said which items are in which."""
    tracking = tracking.completed(change.order)
    parcel = change.order.parcels.create(**asdict(tracking))
    parcel.timeline.create(status=parcel.status)
    change.note(_("A further box: %s") % tracking, mailed="")
    change.parcels.append(parcel)
    update_status(change)


def vouch_for_packing(change: Change) -> None:
    """Staff have checked the box against the order as it is now."""
    if change.order.needs_repacking:
        change.order.papers = {}
        change.staff_notes.append(_("It had changed since packing, and was checked."))


def correct_tracking(change: Change, parcel_id: int, **corrected: str) -> None:
    """Change some of a parcel's `Tracking`. A link that holds the old number gets the new one."""
    parcel = _parcel(change, parcel_id)
    old = Tracking.of(parcel)
    new = replace(old, **corrected)
    is_link_kept = new.tracking_url == old.tracking_url
    if new != old and is_link_kept and _has_usual_link(old, change.order):
        new = replace(new, tracking_url="").completed(change.order)
    elif old.tracking_number and new.tracking_number and is_link_kept:
        number = rf"(?<=[/=#]){re.escape(quote(old.tracking_number))}(?=$|[/?&#])"
        link = re.sub(number, quote(new.tracking_number, safe=""), old.tracking_url)
        new = replace(new, tracking_url=link if len(link) <= MAX_LINK else "")
    if new == old:
        change.staff_notes.append(_("The tracking details stay as they were."))
        return
    change.order.parcels.filter(pk=parcel.pk).update(**asdict(new))
    names = {"items": parcel.contents, "tracking": str(new) or _("none")}
    step = _("Tracking for the parcel with %(items)s corrected to: %(tracking)s")
    if new.tracking_number and not old.tracking_number:
        step = _("Tracking for the parcel with %(items)s: %(tracking)s")
    news = _("Here are the latest tracking details for your parcel.") if str(new) else None
    change.note(step % names, _("New tracking details"), mailed=news)
    parcel.refresh_from_db(fields=list(asdict(new)))
    change.parcels.append(parcel)


def _has_usual_link(tracking: Tracking, order: Order) -> bool:
    """None, or the one that the shop gave it."""
    usual = replace(tracking, tracking_url="").completed(order)
    return tracking.tracking_url in ("", usual.tracking_url)


def track(change: Change, parcel_id: int, status: Parcel.Status, note: str = "") -> None:
    """Add to a parcel's timeline. Staff can set right a delivery that was only assumed."""
    parcel = _parcel(change, parcel_id)
    if parcel.delivered and not (parcel.is_assumed and change.actor.is_staff):
        raise ShopError("already_delivered", _("That parcel has already been delivered."))
    parcel.status, parcel.is_assumed = status, False
    parcel.delivered = timezone.now() if status == Parcel.Status.DELIVERED else None
    parcel.save()
    parcel.timeline.create(status=status, note=note)
    update_status(change)
    step = f"{parcel.description}. {change.order.word_for(status)}. {note}".strip()
    change.note(step, mailed=note if change.actor.is_staff else "")
    if status not in (Parcel.Status.SHIPPED, Parcel.Status.IN_TRANSIT):
        change.subject = _news(change.order, status)
        change.email = "order_delivered" if parcel.delivered else "order_parcel"
        change.parcels.append(parcel)


def assume_delivered(change: Change, parcel_id: int, since: datetime) -> None:
    """Nobody is emailed, since nobody knows that it came."""
    parcel = _parcel(change, parcel_id)
    parcel.status, parcel.delivered, parcel.is_assumed = Parcel.Status.DELIVERED, since, True
    parcel.save()
    note = _("Assumed, as there was no news of it. Tell us if it has not come.")
    parcel.timeline.create(status=parcel.status, note=note, created=since)
    update_status(change)
    change.note(f"{parcel.description}. {change.order.word_for(Parcel.Status.DELIVERED)}. {note}")


def _news(order: Order, status: Parcel.Status) -> str:
    """An email's subject. A bare status would be read as the whole order's."""
    is_only_parcel = order.status == Order.Status.SHIPPED and order.parcels.count() == 1
    if order.status == Order.Status.DELIVERED and status == Parcel.Status.DELIVERED:
        done = _("%s has been collected") if order.is_pickup else _("%s has been delivered")
        return done % order
    if is_only_parcel:
        return order.word_for(status)
    if status == Parcel.Status.DELIVERED and not order.is_pickup:
        return _("One parcel has arrived")
    return _("One parcel: %s") % order.word_for(status)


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
