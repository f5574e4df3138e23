"""Inputs that choose units of an order's lines: `items` in the API, and a row each in a form."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions.inputs import Data, FormFields, Input, Words
from shop.carts.services import MAX_LINES, MAX_QUANTITY
from shop.core import money
from shop.core.serializers import Id
from shop.orders.amendments import Swap
from shop.orders.changes import Change, summed
from shop.orders.models import OrderLine
from shop.sales.models import Product, Variant


class ChosenUnitsSerializer(serializers.Serializer):
    line = Id(help_text="The id of one of the order's lines.")
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_QUANTITY, default=1)


class SwapItemSerializer(ChosenUnitsSerializer):
    variant = Id(help_text="The variant wanted, of the same product.")


@dataclass(frozen=True)
class Item:
    """A line as a form offers it."""

    line: OrderLine
    most: int
    initial: int = 0
    hint: Words = ""
    #: Tells apart two items of one line, whose `label` has a %s for the line.
    part: str = ""
    label: Words = "%s"
    #: What it can be replaced with: each variant's id and words.
    variants: Sequence[tuple[int, str]] = ()

    def __str__(self) -> str:
        return self.label % self.line


class Quantity(forms.IntegerField):
    def __init__(self, item: Item) -> None:
        limits: Data = {"min_value": 0, "max_value": item.most, "initial": item.initial}
        super().__init__(label=_("Quantity"), required=False, help_text=item.hint, **limits)
        self.item = item


class Units(Input):
    """How many units of each line, by its id. A form offers the `items` for the row."""

    card = "cards/inputs/lines.html"
    serializer: type[serializers.Serializer] = ChosenUnitsSerializer

    def __init__(self, name: str, items: Callable[[Any], list[Item]], **options: Any) -> None:
        """`options` are for the API's list."""
        self.name, self.items = name, items
        options |= {"allow_empty": False, "max_length": MAX_LINES}
        self.api = {"items": self.serializer(many=True, **options)}

    def form_fields(self, row: Any) -> FormFields:
        fields = FormFields()
        for item in self.items(row):
            if item.variants:
                choices = [("", _("Keep this item")), *item.variants]
                fields[f"variant-{item.line.pk}"] = forms.TypedChoiceField(
                    label=_("Replace with"), choices=choices, coerce=int, required=False
                )
            fields[f"quantity-{item.line.pk}-{item.part}".rstrip("-")] = Quantity(item)
        return fields

    def can_ask(self, row: Any) -> bool:
        return not self.api["items"].required or bool(self.items(row))

    def read(self, row: Any, cleaned: Data) -> Data:
        return {"items": as_items(chosen(cleaned))}

    def value(self, change: Change, data: Data) -> Any:
        return quantities(data.get("items", ()))


class Replacements(Units):
    """Units, each with the variant that is wanted in its place, as a list of `Swap`."""

    serializer = SwapItemSerializer

    def read(self, row: Any, cleaned: Data) -> Data:
        wanted = [(each, cleaned[f"variant-{each['line']}"]) for each in as_items(chosen(cleaned))]
        return {"items": [each | {"variant": variant} for each, variant in wanted if variant]}

    def value(self, change: Change, data: Data) -> list[Swap]:
        return [Swap(**item) for item in data["items"]]


class ItemsForm(forms.Form):
    """Sets the fields of the items apart from the others."""

    @property
    def items(self) -> list[tuple[Item, list[forms.BoundField]]]:
        """Each with its fields, of which the quantity is the last."""
        found = [(x.item, name) for name, x in self.fields.items() if isinstance(x, Quantity)]
        names = [(item, [f"variant-{item.line.pk}", name]) for item, name in found]
        return [(item, [self[n] for n in both if n in self.fields]) for item, both in names]

    @property
    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith(("quantity-", "variant-"))]

    def clean(self) -> dict[str, Any] | None:
        # Units of an item that has gone since the form was drawn are not dropped in silence.
        sent = {name for name, count in self.data.items() if count not in ("", "0")}
        if any(name.startswith("quantity-") for name in sent - self.fields.keys()):
            self.add_error(None, _("That choice is no longer on offer. Choose another."))
        return super().clean()


def chosen(cleaned: Data, part: str = "") -> Counter[int]:
    """The units that a form's items of that `part` were given, by line id."""
    units: Counter[int] = Counter()
    for name, count in cleaned.items():
        if (named := re.fullmatch(r"quantity-(\d+)-?(.*)", name)) and named[2] == part and count:
            units[int(named[1])] = count
    return units


def as_items(units: Mapping[int, int], **more: Any) -> list[dict[str, Any]]:
    return [{"line": pk, "quantity": count, **more} for pk, count in units.items()]


def quantities(items: Iterable[Data]) -> Counter[int]:
    return summed((item["line"], item["quantity"]) for item in items)


def replaceable(units: Mapping[OrderLine, int], *, by_the_same: bool = False) -> list[Item]:
    """Those of these units that a variant in stock could replace."""
    if not (units := +Counter(units)):
        return []
    on_sale = Variant.objects.filter(product__status=Product.Status.ACTIVE, is_active=True)
    in_stock: dict[int | None, list[Variant]] = defaultdict(list)
    wanted = on_sale.filter(product__in={line.product_id for line in units})
    for each in wanted.exclude(stock__lte=0).select_related("product"):
        in_stock[each.product_id].append(each)
    items = []
    for line, most in units.items():
        others = [v for v in in_stock[line.product_id] if by_the_same or v.pk != line.variant_id]
        choices = [(v.pk, f"{v.label or line.name} · {money.display(v.price)}") for v in others]
        items += [Item(line, most, most, variants=choices)] if choices else []
    return items
