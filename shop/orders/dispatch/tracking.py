"""Shipping the orders that a label tool's file has tracking numbers for."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from shop.core import preview_etag
from shop.core.errors import ShopError
from shop.core.sheets import squash
from shop.orders import deliveries, papers
from shop.orders.changes import Actor, Change, changing
from shop.orders.deliveries import Tracking
from shop.orders.dispatch import batches, labels
from shop.orders.dispatch.batches import Held, Outcome
from shop.orders.dispatch.tracking_file import Label, TrackingFile, key
from shop.orders.models import Order, Parcel


@dataclass
class Plan:
    outcome: Outcome
    #: By order: the parcel that has left without a number, if any, and the new numbers.
    work: dict[int, tuple[Parcel | None, list[Tracking]]] = field(default_factory=dict)

    @property
    def steps(self) -> list[str]:
        each = (
            f"{Order(pk=pk)}: {', '.join(map(str, new))}" for pk, (_old, new) in self.work.items()
        )
        outcome = self.outcome
        return [outcome.summary, *map(str, outcome.held), *outcome.notes, *each]


def import_tracking(path: Path, actor: Actor, *, agreed: str | None = None) -> Outcome:
    """A bad file raises `BadFile` and changes nothing. `agreed` is the fingerprint of `steps`."""
    file = TrackingFile(path)
    with transaction.atomic():
        planned = _plan(file, lock=True)
        preview_etag.require(agreed, preview_etag.fingerprint(planned.steps))
        outcome = planned.outcome
        for pk, (parcel, new) in planned.work.items():
            try:
                with changing(pk, actor) as change:
                    _send(change, parcel, *new)
            except ShopError as refusal:
                (outcome.tracked if parcel else outcome.shipped).remove(pk)
                outcome.held.append(Held(pk, refusal.code, refusal.message))
    return outcome


def _send(change: Change, parcel: Parcel | None, first: Tracking, *more: Tracking) -> None:
    if parcel:
        given = {name: value for name, value in asdict(first).items() if value}
        deliveries.correct_tracking(change, parcel.pk, **given)
    else:
        deliveries.ship(change, first)
    for tracking in more:
        deliveries.add_box(change, tracking)


def plan(path: Path) -> Plan:
    """What importing the file would do."""
    return _plan(TrackingFile(path), lock=False)


def _plan(file: TrackingFile, *, lock: bool) -> Plan:
    planned = Plan(outcome := Outcome(notes=list(map(str, file.sheet.notes))))
    named = Order.objects.filter(pk__in=file.labels).order_by("pk")
    if lock:
        batches.lock_all(named.exclude(status=Order.Status.DELIVERED))
    orders = named.prefetch_related("parcels").in_bulk()
    _check(file, orders)
    new: dict[int, list[Label]] = {}
    for pk, order in orders.items():
        known = {key(parcel.tracking_number) for parcel in order.parcels.all()}
        if found := [label for number, label in file.labels[pk].items() if number not in known]:
            new[pk] = found
        else:
            outcome.unchanged.append(pk)
    held = {each.order: each for each in batches.gather(new).as_packed().held}
    for pk, found in new.items():
        try:
            parcel = _parcel_for(orders[pk], found, held.get(pk))
        except ShopError as refusal:
            outcome.held.append(Held(pk, refusal.code, refusal.message))
        else:
            planned.work[pk] = parcel, [label.tracking for label in found]
            (outcome.tracked if parcel else outcome.shipped).append(pk)
    return planned


def _check(file: TrackingFile, orders: dict[int, Order]) -> None:
    """Orders may share a box, but only if they go to one address."""
    goes_to: dict[str, str] = {}
    for pk, its in file.labels.items():
        for number, label in its.items():
            if not (order := orders.get(pk)):
                label.row.fault(file.order_column, _("There is no such order."))
                continue
            address = squash(order.line1 + order.postcode)
            if address and goes_to.setdefault(number, address) != address:
                message = _("An order for another address has the same tracking number.")
                label.row.fault("number", message)
    file.sheet.check()


def _parcel_for(order: Order, found: list[Label], held: Held | None) -> Parcel | None:
    """The one that left without a number, or None for a new one. Else it raises the reason."""
    if order.pickup:
        raise labels.collected()
    parcels = list(order.parcels.all())
    untracked = [each for each in parcels if not (each.tracking_number or each.delivered)]
    has_left = bool(held and held.code == "nothing_to_ship" and parcels)
    if held and not has_left:
        raise ShopError(held.code, held.message)
    for label in found:
        if not _is_same(label.postcode, order.postcode):
            message = _("Its label is for the postcode %(label)s, but it goes to %(order)s.")
            names = {"label": label.postcode[:20], "order": order.postcode}
            raise ShopError("other_address", message % names)
    numbers = ", ".join(label.tracking.tracking_number for label in found)
    if has_left and len(untracked) != 1:
        message = _("It has shipped already, and not as %s. Correct its tracking on its page.")
        raise ShopError("already_shipped", message % numbers)
    if parcels and not has_left and papers.LABEL not in order.papers:
        message = _("Part of it has shipped, so %s may not be for the rest. Ship it on its page.")
        raise ShopError("partly_shipped", message % numbers)
    return untracked[0] if has_left else None


def _is_same(one: str, other: str) -> bool:
    """A label tool adds the last four digits of a ZIP code, and a spreadsheet drops a first 0."""
    one, other = key(one), key(other)
    return one.startswith(other) or other.startswith(one)
