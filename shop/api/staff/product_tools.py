"""Making a product's variants from its options, arranging its pictures, and duplicating it."""

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.staff.products import StaffProductSerializer
from shop.api.staff.variants import count_field, text_field
from shop.core.serializers import Money
from shop.sales import combinations, duplicating, inventory, services
from shop.sales.models import Product


class CombinationsSerializer(serializers.Serializer):
    options = serializers.CharField(
        max_length=20_000, help_text='Such as "Size: S, M, L; Colour: Red, Blue".'
    )
    price = Money(required=False, help_text="Default: that of the most similar variant.")
    stock = count_field(required=False, help_text="Of each new variant.")


class ArrangementSerializer(serializers.Serializer):
    image = serializers.CharField(max_length=2000, help_text="One of its images, or a new link.")
    place = count_field(required=False, help_text="1 is the main picture.")
    shows = text_field(520, help_text='An option value, such as "Red". Empty: none.')


class DuplicateSerializer(serializers.Serializer):
    name = text_field(255, help_text="The copy's.")


class Combinations(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_variants_create_many",
        "Make variants from options",
        card="staff_product",
        access="sales.add_variant",
        body=CombinationsSerializer,
        response=StaffProductSerializer,
        examples=["offer it in S, M and L, in red and blue", "add XL in every colour"],
    )
    def post(self, product: int) -> Product:
        """Add each missing combination of these option values. Options left out keep theirs."""
        choices = combinations.parse(self.data["options"])
        price, level = self.data.get("price"), self.data.get("stock")
        self.write(lambda: combinations.add_missing(product, choices, price, level))
        return inventory.find(Product, product)


class Pictures(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_pictures_arrange",
        "Arrange a picture",
        card="staff_product",
        access="sales.change_picture",
        body=ArrangementSerializer,
        response=StaffProductSerializer,
        examples=["make the second photo the main one", "use this picture for the red ones"],
    )
    def post(self, product: int) -> Product:
        """Move a product's picture, or give it to all the variants of one colour."""
        self.write(lambda: services.arrange_picture(product, **self.data))
        return inventory.find(Product, product)


class Duplicate(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_products_duplicate",
        "Duplicate product",
        card="staff_product",
        access="sales.add_product",
        body=DuplicateSerializer,
        response=StaffProductSerializer,
        status=201,
        examples=["duplicate this product", "make a copy of the linen shirt to edit"],
    )
    def post(self, id: int) -> Product:
        """Copy a product as a draft, with no stock, SKUs or barcodes."""
        pk = self.write(lambda: duplicating.duplicate(id, self.data.get("name", "")))
        return inventory.find(Product, pk)


urlpatterns = [
    path("products/<int:product>/combinations/", Combinations.as_view()),
    path("products/<int:product>/pictures/", Pictures.as_view()),
    path("products/<int:id>/duplicate/", Duplicate.as_view()),
]
