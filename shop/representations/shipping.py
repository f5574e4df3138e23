"""Ways to ship, with their dates."""

from typing import Any

from rest_framework import serializers

from shop.core.serializers import Id, Money
from shop.pricing import delivery
from shop.pricing.delivery import Arrival, Pickup
from shop.pricing.estimates import Estimate
from shop.pricing.lines import Rate


class PickupSerializer(serializers.Serializer):
    address = serializers.CharField()
    instructions = serializers.CharField()


class DeliverySerializer(serializers.Serializer):
    earliest = serializers.DateField(required=False)
    latest = serializers.DateField(required=False)
    pickup = PickupSerializer(required=False, help_text="It is collected here, and not sent.")


class ShippingOptionSerializer(DeliverySerializer):
    id = Id(allow_null=True)
    name = serializers.CharField()
    price = Money()


class EstimateRowSerializer(ShippingOptionSerializer):
    to = serializers.CharField()
    per_kg = Money(required=False, help_text="Added to the price.")
    free_above = Money(required=False)


def describe_delivery(dates: Arrival | None, pickup: Pickup | None) -> dict[str, Any]:
    return (dates._asdict() if dates else {}) | ({"pickup": pickup} if pickup else {})


def describe_rate(rate: Rate) -> dict[str, Any]:
    dates = delivery.arrival(rate.days) if rate.days else None
    own = {"id": rate.id, "name": rate.name, "price": rate.price}
    return own | describe_delivery(dates, rate.pickup)


def describe_estimate(estimate: Estimate, spend: int | None = None) -> dict[str, Any]:
    """`spend` is given if it is for a cart, whose weight is in the prices already."""
    rows = []
    for to, rate in estimate.ways:
        row = describe_rate(rate.at(spend or 0)) | {"to": to}
        if rate.per_kg and spend is None and rate.free_above != 0:
            row["per_kg"] = rate.per_kg
        if rate.free_above and (row["price"] or "per_kg" in row):
            row["free_above"] = rate.free_above
        rows.append(row)
    return {"results": rows, "note": estimate.note}
