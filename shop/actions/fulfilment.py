"""How staff get an order to its customer."""

import json
from dataclasses import asdict
from typing import Any

from django import forms
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions.base import Action, register
from shop.actions.inputs import Choice, Data, FormFields, Input, Pick, Text, Words
from shop.actions.lines import Item, Units, chosen
from shop.core.errors import Invalid
from shop.core.serializers import Id
from shop.orders import deliveries
from shop.orders.changes import Change
from shop.orders.deliveries import FULFIL, Tracking
from shop.orders.models import Order, Parcel

EMAILED = _("The customer will read this.")
LINK: Any = Parcel._meta.get_field("tracking_url")
PARCEL = Id(help_text="The id of one of the order's parcels.")


class TrackingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Parcel
        fields = list(asdict(Tracking()))


class TrackingDetails(Input):
    """Those of a parcel's `Tracking` that were given, by name."""

    name = "tracking"
    api = TrackingSerializer().get_fields()

    def form_fields(self, order: Order) -> FormFields:
        if order.is_pickup:
            return {}
        link = LINK.formfield(label=_("Tracking link"), assume_scheme="https")
        return forms.fields_for_model(Parcel, ["carrier", "tracking_number"]) | {LINK.name: link}

    def value(self, change: Change, data: Data) -> dict[str, str]:
        try:
            # The model takes only web addresses, and the stock fields take ftp: too.
            LINK.run_validators(data.get(LINK.name))
        except forms.ValidationError as error:
            raise Invalid("invalid", error.messages[0], field=LINK.name) from None
        return {name: data[name] for name in self.api if name in data}


class ShownParcel(forms.HiddenInput):
    """Whose details the fields hold. The script puts in those of the parcel that is chosen."""

    class Media:
        js = ["backoffice/parcels.js"]


class Corrections(TrackingDetails):
    """A form starts with the latest parcel's details."""

    def form_fields(self, order: Order) -> FormFields:
        details = {each.pk: asdict(Tracking.of(each)) for each in _parcels(order)}
        fields, latest = super().form_fields(order), max(details, default=0)
        for name, field in fields.items():
            field.initial = details.get(latest, {}).get(name)
        shown = ShownParcel({"data-parcels": json.dumps(details)})
        return fields | {"shown": forms.IntegerField(required=False, initial=latest, widget=shown)}

    def read(self, order: Order, cleaned: Data) -> Data:
        """Only what was typed is a correction: the rest may belong to another parcel."""
        shown = order.parcels.filter(pk=cleaned["shown"]).first()
        return {
            n: x for n, x in super().read(order, cleaned).items() if x != getattr(shown, n, None)
        }


class Packed(Units):
    def read(self, order: Order, cleaned: Data) -> Data:
        # To the service, no units means all of them.
        if not chosen(cleaned):
            raise Invalid("required", _("Put at least one unit in the parcel."))
        return super().read(order, cleaned)


class Repacked(Input):
    """A form asks only about an order that has changed since it was packed."""

    name = "repacked"
    api = {
        name: serializers.BooleanField(
            required=False, help_text="If it needs_repacking: staff have checked the box."
        )
    }

    def form_fields(self, order: Order) -> FormFields:
        label = _("It has changed since packing, and I have checked the box and its label")
        return {self.name: forms.BooleanField(label=label)} if order.needs_repacking else {}


class News(Choice):
    """What waits at the counter is never in transit."""

    def form_fields(self, order: Order) -> FormFields:
        fields: dict[str, Any] = super().form_fields(order)
        if order.is_pickup:
            known = Parcel.Status.SHIPPED, Parcel.Status.DELIVERED
            fields[self.name].choices = [(each, order.word_for(each)) for each in known]
        return fields


def _to_ship(order: Order) -> list[Item]:
    lines = [line for line in order.lines.all() if line.to_ship]
    hints = {x: filter(None, [x.sku, _("%s left to ship") % x.to_ship]) for x in lines}
    return [Item(line, line.to_ship, line.to_ship, " · ".join(hints[line])) for line in lines]


def _parcels(order: Order) -> list[Parcel]:
    prefetch_related_objects([order], "parcels__lines__line")
    return list(order.parcels.all())


def on_their_way(order: Order) -> list[tuple[int, str]]:
    return [(each.pk, each.description) for each in _parcels(order) if each.is_awaited]


def _unconfirmed(order: Order) -> list[tuple[int, str]]:
    return on_their_way(order) + [(x.pk, x.description) for x in _parcels(order) if x.is_assumed]


def _latest_first(order: Order) -> list[tuple[int, str]]:
    return [(each.pk, each.description) for each in reversed(_parcels(order))]


@register
class Ship(Action):
    """Send a parcel with some or all of an order's items, and email the customer."""

    name, route, permission = "staff_orders_ship", "ship", FULFIL
    inputs = [
        TrackingDetails(),
        Packed("units", _to_ship, required=False, help_text="Default: all that is left."),
        Repacked(),
    ]
    check = staticmethod(deliveries.require_paid)
    title = confirm = _("Ship")
    summary, style, preview = "Ship order", "primary", False
    examples = ["ship order 1042 with this tracking number", "it went out with DHL today"]

    def is_relevant(self, order: Order) -> bool:
        return bool(_to_ship(order))

    def title_for(self, order: Order) -> Words:
        return _("Ready to collect") if order.is_pickup else self.title

    def explain(self, order: Order) -> list[str]:
        if place := order.collected_at:
            step = _("Tells %(name)s to collect it from %(place)s.")
            return [step % {"name": order.name, "place": place.address}]
        return [f"{order.shipping_name}: {', '.join(order.postal_lines())}"]

    def perform(
        self,
        change: Change,
        tracking: dict[str, str],
        units: dict[int, int],
        repacked: bool | None = None,
    ) -> None:
        if repacked:
            deliveries.vouch_for_packing(change)
        deliveries.ship(change, Tracking(**tracking), units)


@register
class Prepare(Action):
    """Mark a paid order as being prepared, after which its customer cannot change it."""

    name, route, permission = "staff_orders_prepare", "prepare", FULFIL
    check, perform = staticmethod(deliveries.require_unprepared), staticmethod(deliveries.prepare)
    title, preview = _("Start preparing"), False
    examples = [
        "start packing order 12",
        "the warehouse is working on it",
        "I am picking this order now",
    ]


@register
class Track(Action):
    """Add news to the timeline of an order's parcel, and email the customer."""

    name, route, permission = "staff_orders_track", "track", FULFIL
    inputs = [
        Pick("parcel", _("Parcel"), _unconfirmed, PARCEL),
        News("status", _("Status"), Parcel.Status.choices, initial=Parcel.Status.DELIVERED),
        Text("note", _("Note"), EMAILED, max_length=255),
    ]
    title, preview = _("Update a parcel"), False
    examples = [
        "mark the parcel as delivered",
        "it is out for delivery now",
        "the carrier says it is delayed",
    ]

    def title_for(self, order: Order) -> Words:
        return _("Mark as collected") if order.is_pickup else self.title

    def perform(self, change: Change, parcel: int, status: str, note: str) -> None:
        deliveries.track(change, parcel, Parcel.Status(status), note)


@register
class CorrectTracking(Action):
    """Correct a parcel's carrier, tracking number or link. What is left out stays."""

    name, route, permission = "staff_orders_correct_tracking", "tracking", FULFIL
    inputs = [Pick("parcel", _("Parcel"), _latest_first, PARCEL), Corrections()]
    title, preview = _("Correct tracking"), False
    examples = ["I mistyped the tracking number"]

    def is_relevant(self, order: Order) -> bool:
        return not order.is_pickup and bool(on_their_way(order))

    def perform(self, change: Change, parcel: int, tracking: dict[str, str]) -> None:
        deliveries.correct_tracking(change, parcel, **tracking)
