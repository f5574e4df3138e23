"""A product in a list or a comparison. Each leaves out what it has no use for, since a model reads
every byte."""

from typing import Any

from rest_framework import serializers

from shop.core.serializers import Id, Money
from shop.discovery.comparing import Column
from shop.sales.browsing import Listing


class ProductRowSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField()
    url = serializers.CharField()
    image = serializers.CharField(source="picture")
    brand = serializers.CharField(required=False)
    category = serializers.CharField(required=False)
    summary = serializers.CharField(required=False, help_text="How its description starts.")
    price = Money(help_text="The lowest, now.")
    max_price = Money(required=False, help_text="If variants cost more.")
    regular_price = Money(required=False, help_text="If `price` is a sale price.")
    in_stock = serializers.BooleanField()
    variant = Id(required=False, help_text="If there is only one.")
    matched = Id(required=False, help_text="The variant that fits best. It is the one shown.")
    rating = serializers.DecimalField(2, 1, required=False, help_text="Out of 5, if reviewed.")
    reviews = serializers.IntegerField(required=False)

    def to_representation(self, instance: Listing) -> dict[str, Any]:
        row = super().to_representation(instance)
        if instance.max_price == instance.price:
            del row["max_price"]
        return {name: value for name, value in row.items() if value or self.fields[name].required}


class ComparedSerializer(ProductRowSerializer):
    summary = matched = None  # type: ignore[assignment]
    description = serializers.CharField(required=False, help_text="How it starts.")
    options = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="The values in stock.",
    )
    grams = serializers.IntegerField(required=False)
    max_grams = serializers.IntegerField(required=False, help_text="If variants weigh more.")

    def to_representation(self, instance: Column) -> dict[str, Any]:  # type: ignore[override]
        more = {name: value for name, value in vars(instance).items() if value}
        return super().to_representation(more.pop("listing")) | more
