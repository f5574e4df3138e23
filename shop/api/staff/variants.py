"""Keeping a product's variants, with their prices and stock."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.core.serializers import Id, Money
from shop.sales import inventory, options, services
from shop.sales.models import MAX_COUNT, Variant


def count_field(**kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_COUNT, **kwargs)


def text_field(length: int, **kwargs: Any) -> serializers.CharField:
    return serializers.CharField(max_length=length, required=False, allow_blank=True, **kwargs)


class Options(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        return options.parse(super().run_validation(data))

    def to_representation(self, value: Any) -> str:
        return options.as_typed(value)


class VariantFieldsSerializer(serializers.Serializer):
    options = Options(required=False, allow_blank=True, help_text='Such as "Size: M; Colour: Red".')
    sku = text_field(255, label="SKU")
    barcode = text_field(255)
    regular_price = Money()
    compare_at_price = Money(required=False, allow_null=True, help_text="Only shown, struck out.")
    sale_price = Money(required=False, allow_null=True, help_text="Null ends the sale.")
    sale_starts = serializers.DateTimeField(required=False, allow_null=True)
    sale_ends = serializers.DateTimeField(required=False, allow_null=True)
    grams = count_field(required=False)
    backorders = serializers.BooleanField(required=False, help_text="Keep selling at no stock.")
    is_active = serializers.BooleanField(required=False, help_text="False takes it off sale.")
    image = text_field(2000, help_text="A link to its picture. Empty: the product's.")


class NewVariantSerializer(VariantFieldsSerializer):
    stock = count_field(required=False, allow_null=True, help_text="Leave out if not tracked.")


class StaffVariantSerializer(NewVariantSerializer):
    id = Id()
    product = Id(source="product_id")
    stock = serializers.IntegerField(allow_null=True, help_text="Below zero, units are owed.")
    price = Money(help_text="What a buyer pays now.")
    image = serializers.CharField(source="picture.url", default="", help_text="If it has its own.")


class NamedVariantSerializer(StaffVariantSerializer):
    name = serializers.CharField(source="__str__")


class StockCountSerializer(serializers.Serializer):
    stock = count_field(allow_null=True, help_text="Unsold units on the shelf. Null ends tracking.")
    note = text_field(255)


class Variants(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_variants_create",
        "Add variant",
        card="staff_variant",
        access="sales.add_variant",
        body=NewVariantSerializer,
        response=NamedVariantSerializer,
        status=201,
        examples=["add size XL to this shirt", "offer it in green too"],
    )
    def post(self, product: int) -> Variant:
        """Add a size, colour or other variant to a product."""
        return inventory.find(Variant, self.write(lambda: services.add_variant(product, self.data)))


class OneVariant(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_variants_retrieve",
        "Show variant",
        card="staff_variant",
        access="sales.view_product",
        response=NamedVariantSerializer,
        listed=False,
    )
    def get(self, variant: int) -> Variant:
        """One variant, with its prices and stock."""
        return inventory.find(Variant, variant)

    @operation(
        "staff_variants_update",
        "Change price or variant",
        card="staff_variant",
        access="sales.change_variant",
        body=VariantFieldsSerializer,
        response=NamedVariantSerializer,
        examples=[
            "raise the price to 25",
            "mark the lamp down by 20%",
            "put it on sale until Sunday",
            "stop selling size S",
            "change its SKU or weight",
        ],
    )
    def patch(self, variant: int) -> Variant:
        """Change a variant's price, timed sale, options, SKU, barcode, backorders or picture."""
        self.write(lambda: services.change_variant(variant, self.data))
        return inventory.find(Variant, variant)


class Stock(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_stock_count",
        "Set stock",
        card="staff_variant",
        access="sales.change_variant",
        body=StockCountSerializer,
        response=NamedVariantSerializer,
        examples=[
            "we have 40 of those on the shelf",
            "restock the kettle",
            "mark it sold out",
            "some were damaged, correct the count",
        ],
    )
    def put(self, variant: int) -> Variant:
        """Set a variant's stock to what was counted. The ledger records the difference."""
        self.write(
            lambda: services.count_stock(variant, self.data["stock"], self.data.get("note", ""))
        )
        return inventory.find(Variant, variant)


urlpatterns = [
    path("products/<int:product>/variants/", Variants.as_view()),
    path("variants/<int:variant>/", OneVariant.as_view()),
    path("variants/<int:variant>/stock/", Stock.as_view()),
]
