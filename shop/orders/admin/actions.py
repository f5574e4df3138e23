"""The buttons that get an order to its customer."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.accounts.models import Address, User
from shop.core import money
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.errors import Invalid
from shop.orders import amendments, deliveries
from shop.orders.changes import Actor, Change, changing
from shop.orders.models import Order, OrderLine, Parcel, ParcelEvent
from shop.sales.models import Variant

FULFIL = "orders.fulfil_order"


def on_order(apply: Callable[[Change, dict[str, Any]], object]) -> Callable[..., list[str]]:
    """Make an action of a change to an order. Its row is the order, or has an `order_id`."""

    def perform(row: Any, values: dict[str, Any], by: User) -> list[str]:
        with changing(
            row.pk if isinstance(row, Order) else row.order_id, Actor.staff(by)
        ) as change:
            apply(change, values | {"id": row.pk})
        return change.summary

    return perform


class UnitsForm(ActionForm):
    """Asks for a number of units of each line, and cleans them to `lines`, by line id."""

    def ask_for(
        self, line: OrderLine, most: int, initial: int, hint: str, label: str = "", part: str = ""
    ) -> None:
        """`part` names a second number for the same line."""
        self.fields[f"line_{line.pk}_{part}".rstrip("_")] = forms.IntegerField(
            label=label or str(line),
            min_value=0,
            max_value=most,
            initial=initial,
            required=False,
            help_text=hint,
        )

    def chosen(self, part: str = "") -> dict[int, int]:
        """The numbers given for `part`, by line id."""
        asked = {field.name: field.name.removeprefix("line_") for field in self.unit_fields}
        return {
            int(pk): self.cleaned_data.get(name) or 0
            for name, rest in asked.items()
            for pk, _underscore, its_part in [rest.partition("_")]
            if its_part == part
        }

    @property
    def unit_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("line_")]

    @property
    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("line_")]

    def clean(self) -> dict[str, Any]:
        lines = {pk: count for pk, count in self.chosen().items() if count}
        return self.cleaned_data | {"lines": lines}


class ShipForm(UnitsForm):
    def prepare(self) -> None:
        for line in self.row.lines.all():
            if line.to_ship:
                left = gettext("%s left to ship") % line.to_ship
                self.ask_for(
                    line, line.to_ship, line.to_ship, " · ".join(filter(None, [line.sku, left]))
                )
        self.fields |= _tracking_fields()

    def explain(self) -> list[str]:
        address = ", ".join(self.row.postal_lines())
        return [f"{self.row.shipping_name}: {address}"]


class TrackForm(ActionForm):
    def prepare(self) -> None:
        self.fields["parcel"] = _parcel_field(
            each for each in _parcels(self.row) if each.is_awaited
        )
        self.fields["status"] = forms.TypedChoiceField(
            label=gettext("Status"),
            choices=Parcel.Status.choices,
            coerce=Parcel.Status,
            initial=Parcel.Status.DELIVERED,
        )
        self.fields["note"] = _field_for(
            ParcelEvent, "note", help_text=gettext("Emailed to the customer.")
        )


class CorrectForm(ActionForm):
    """Starts from the latest parcel's details. A script shows those of the parcel chosen."""

    #: The parcel whose details the fields were filled with.
    shown = forms.IntegerField(required=False, widget=forms.HiddenInput)

    class Media:
        js = ["backoffice/parcels.js"]

    def prepare(self) -> None:
        parcels = _parcels(self.row)[::-1]
        self.details = {each.pk: asdict(deliveries.Tracking.of(each)) for each in parcels}
        self.fields["parcel"] = _parcel_field(parcels)
        self.fields["shown"].widget.attrs["data-parcels"] = json.dumps(self.details)
        self.fields |= _tracking_fields()
        if parcels:
            self.initial = self.details[parcels[0].pk] | {"shown": parcels[0].pk}

    def clean(self) -> dict[str, Any]:
        """Only what was typed is a correction: the rest may belong to another parcel."""
        values = self.cleaned_data
        shown = self.details.get(values.get("shown", 0), {})
        typed = {name: values.get(name, "") for name in _tracking_fields()}
        return values | {"typed": {k: text for k, text in typed.items() if text != shown.get(k)}}


class AddressForm(ActionForm):
    def prepare(self) -> None:
        self.fields |= {name: _field_for(Order, name) for name in Order.FIELDS}
        self.initial = self.row.postal()
        self.merge(self.row)

    def explain(self) -> list[str]:
        return [gettext("If shipping or tax differ there, it is settled as the order was paid.")]


class SwapForm(ActionForm):
    def prepare(self) -> None:
        lines = [(each.pk, f"{each.to_ship} × {each}") for each in self.row.lines.all()]
        others = [(each.pk, f"{each} · {money.display(each.price)}") for each in _others(self.row)]
        self.fields |= {
            "line": forms.TypedChoiceField(label=gettext("Item"), choices=lines, coerce=int),
            "variant": forms.TypedChoiceField(
                label=gettext("Replace with"), choices=others, coerce=int
            ),
            "quantity": forms.IntegerField(label=gettext("Quantity"), min_value=1, initial=1),
        }

    def explain(self) -> list[str]:
        return [gettext("Any difference is settled as the order was paid.")]


def _others(order: Order) -> QuerySet[Variant]:
    """The variants on sale that are another choice for one of the order's lines."""
    lines = order.lines.filter(product=OuterRef("product")).exclude(variant=OuterRef("pk"))
    of_order = Variant.objects.filter(product__in=order.lines.values("product"))
    return of_order.filter(Exists(lines), is_active=True).select_related("product")


def _parcels(order: Order) -> list[Parcel]:
    return list(order.parcels.prefetch_related("lines__line"))


def _parcel_field(parcels: Iterable[Parcel]) -> forms.Field:
    choices = [(each.pk, each.description) for each in parcels]
    return forms.TypedChoiceField(label=gettext("Parcel"), choices=choices, coerce=int)


def _tracking_fields() -> dict[str, forms.Field]:
    link = {"label": gettext("Tracking link"), "assume_scheme": "https"}
    return {
        "carrier": _field_for(Parcel, "carrier"),
        "tracking_number": _field_for(Parcel, "tracking_number"),
        "tracking_url": _field_for(Parcel, "tracking_url", **link),
    }


def _tracking(values: dict[str, Any]) -> deliveries.Tracking:
    return deliveries.Tracking(*(values[field.name] for field in fields(deliveries.Tracking)))


def _field_for(model: Any, name: str, **options: Any) -> forms.Field:
    """A form field that holds to all of the model field's validators."""
    column = model._meta.get_field(name)
    field: forms.Field = column.formfield(**options)
    field.validators = [*column.validators, ProhibitNullCharactersValidator()]
    return field


def _ship(change: Change, values: dict[str, Any]) -> None:
    # To the service, no units means all of them.
    if not values["lines"]:
        raise Invalid("required", gettext("Put at least one unit in the parcel."))
    deliveries.ship(change, _tracking(values), values["lines"])


def _correct(change: Change, values: dict[str, Any]) -> None:
    deliveries.correct_tracking(change, values["parcel"], **values["typed"])


def _track(change: Change, values: dict[str, Any]) -> None:
    deliveries.track(change, values["parcel"], values["status"], values["note"])


def _change_address(change: Change, values: dict[str, Any]) -> None:
    address = Address(**{name: values[name] for name in Order.FIELDS})
    amendments.change_address(change, address)


def _swap(change: Change, values: dict[str, Any]) -> None:
    wanted = amendments.Swap(values["line"], values["variant"], values["quantity"])
    amendments.swap(change, [wanted])


def _ready(order: Order) -> bool:
    return not order.due and any(line.to_ship for line in order.lines.all())


def _on_its_way(order: Order) -> bool:
    return any(parcel.is_awaited for parcel in order.parcels.all())


PREPARE = RowAction(
    "prepare",
    _("Start preparing"),
    FULFIL,
    on_order(lambda change, values: deliveries.prepare(change)),
    when=lambda order: order.status == Order.Status.CONFIRMED and _ready(order),
)
SHIP = RowAction("ship", _("Ship"), FULFIL, on_order(_ship), ShipForm, _ready, style="primary")
TRACK = RowAction(
    "track",
    _("Update a parcel"),
    FULFIL,
    on_order(_track),
    TrackForm,
    _on_its_way,
)
CORRECT = RowAction(
    "tracking", _("Correct tracking"), FULFIL, on_order(_correct), CorrectForm, _on_its_way
)
SWAP = RowAction(
    "swap",
    _("Swap size or colour"),
    "orders.change_order",
    on_order(_swap),
    SwapForm,
    when=lambda order: order.is_open_to_change and _others(order).exists(),
    preview=True,
)
ADDRESS = RowAction(
    "address",
    _("Change address"),
    "orders.change_order",
    on_order(_change_address),
    AddressForm,
    when=lambda order: order.is_open_to_change,
    preview=True,
)
