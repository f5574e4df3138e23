"""A past order in the shape of any other, so that lists and look-ups need no second operation."""

from collections.abc import Mapping
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.core.serializers import Money
from shop.orders.models import PastOrder


class PastSerializer(serializers.Serializer):
    reference = serializers.CharField(help_text="Its name in the previous shop.")
    payment = serializers.ChoiceField(PastOrder.Payment.values, allow_blank=True)
    currency = serializers.CharField(help_text="Of all its amounts.")
    note = serializers.CharField()


class MayBePast(serializers.Serializer):
    """Serializes a `PastOrder` too. What it lacks, such as parcels, is empty."""

    #: Whether `url` leads to the admin.
    for_staff = False

    past = PastSerializer(required=False, help_text="Only on an order from the previous shop.")

    def to_representation(self, instance: Any) -> Any:
        if not isinstance(instance, PastOrder):
            return super().to_representation(instance)
        known = _describe(instance)
        if self.for_staff:
            known["url"] = reverse("admin:orders_pastorder_change", args=[instance.pk])
        return _shaped(self, known, str(instance.decimal(0)))


def _describe(order: PastOrder) -> dict[str, Any]:
    def amount(units: int) -> str:
        return str(order.decimal(units))

    created = serializers.DateTimeField().to_representation(order.created)
    same = ("id", "status", "outcome", "name", "email", "city", "currency", "includes_tax")
    sums = ("subtotal", "discount", "shipping", "tax", "total")
    code = order.discount_code
    return {
        **{name: getattr(order, name) for name in same},
        **{name: amount(getattr(order, name)) for name in sums},
        "url": order.get_absolute_url(),
        "created": created,
        "changed": created,
        "credited": amount(order.refunded),
        **{name: [] for name in ("tracking", "history", "last_change")},
        "pay_link": None,
        "paid_by": order.payment_method,
        "shipping_method": order.shipping_name,
        "address": order.postal(),
        "billing_address": order.billing_address and order.billed_to.postal(),
        "coupons": [{"code": code, "name": code, "saves": amount(order.discount)}] if code else [],
        "lines": [
            {"name": line["name"], "quantity": line["quantity"]}
            | {"shipped": line["quantity"] * line["is_shipped"]}
            | {"unit_price": amount(line["unit_price"])}
            | dict.fromkeys(["subtotal", "total"], amount(line["unit_price"] * line["quantity"]))
            for line in order.lines
        ],
        "past": {
            "reference": order.reference,
            "payment": order.payment,
            "currency": order.currency,
            "note": _("From our previous shop, as it stood then. It cannot be changed here."),
        },
    }


def _shaped(shape: Any, known: Mapping[str, Any], zero: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, field in shape.fields.items():
        if isinstance(field, serializers.ListSerializer):
            found[name] = [_shaped(field.child, each, zero) for each in known.get(name, ())]
        elif name in known:
            found[name] = known[name]
        elif field.required or field.read_only:
            found[name] = _empty(field, zero)
    return found


def _empty(field: Any, zero: str) -> Any:
    kinds: dict[Any, Any] = {
        Money: zero,
        serializers.BooleanField: False,
        serializers.IntegerField: 0,
        serializers.ListField: [],
        serializers.DictField | serializers.Serializer: {},
    }
    empty = next((value for kind, value in kinds.items() if isinstance(field, kind)), "")
    return None if field.allow_null else empty
