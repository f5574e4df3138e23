"""Choosing units of any product. A form finds them as staff type, through the staff API."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions.inputs import Data, FormFields, Input, Words
from shop.carts.services import MAX_LINES, MAX_QUANTITY
from shop.core.serializers import Id
from shop.orders.changes import Change, summed
from shop.sales.models import Variant


class WantedSerializer(serializers.Serializer):
    variant = Id(help_text="From staff_variants_list.")
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_QUANTITY, default=1)


def by_variant(items: Iterable[Data]) -> Counter[int]:
    return summed((item["variant"], item["quantity"]) for item in items)


class Picker(forms.Widget):
    """Each chosen variant has a quantity named NAME-ID."""

    class Media:
        js = ["backoffice/picker.js"]

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> dict[int, str]:
        ids = (key.removeprefix(f"{name}-") for key in data if key.startswith(f"{name}-"))
        return {int(pk): data[f"{name}-{pk}"] for pk in ids if pk.isdecimal() and len(pk) < 18}

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = dict(list((value or {}).items())[:MAX_LINES])
        variants = Variant.objects.select_related("product").in_bulk(chosen)
        rows = [(variants[pk], count) for pk, count in chosen.items() if pk in variants]
        context = {"name": name, "attrs": attrs, "rows": rows, "most": MAX_QUANTITY}
        return render_to_string("admin/orders/picker.html", context)


class PickedField(forms.Field):
    """Cleans to the API's list."""

    widget = Picker

    def to_python(self, value: Any) -> list[dict[str, int]]:
        count = forms.IntegerField(min_value=0, max_value=MAX_QUANTITY, required=False)
        if len(value or ()) > MAX_LINES:
            raise forms.ValidationError(_("Choose at most %s different items.") % MAX_LINES)
        counts = {pk: count.clean(typed) for pk, typed in (value or {}).items()}
        return [{"variant": pk, "quantity": units} for pk, units in counts.items() if units]


class Products(Input):
    """Units of any variants, by id."""

    def __init__(self, name: str, label: Words) -> None:
        self.name, self.label = name, label
        self.api = {name: WantedSerializer(many=True, required=False, max_length=MAX_LINES)}  # type: ignore[call-arg]

    def form_fields(self, row: Any) -> FormFields:
        return {self.name: PickedField(label=self.label, required=False)}

    def value(self, change: Change, data: Data) -> Counter[int]:
        return by_variant(data.get(self.name, ()))
