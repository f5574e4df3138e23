"""Keeping the catalogue's products."""

from typing import Any

from django.core.validators import URLValidator
from django.db.models import prefetch_related_objects
from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.products import CategorySerializer
from shop.api.staff.categories import CategoryName, no_such_category
from shop.api.staff.variants import (
    NewVariantSerializer,
    Options,
    StaffVariantSerializer,
    count_field,
    text_field,
)
from shop.core.serializers import Id, Money
from shop.sales import inventory, services
from shop.sales.categories import Tree
from shop.sales.models import MAX_VARIANTS, Category, Product


class ProductFieldsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=255)
    description = text_field(100_000, help_text="Text or simple HTML.")
    brand = text_field(255)
    tags = text_field(5000, help_text="All its words for search, separated by commas.")
    status = serializers.ChoiceField(Product.Status.values, required=False)
    categories = serializers.ListField(child=Id(), max_length=100, required=False)
    handle = serializers.SlugField(
        max_length=255, allow_unicode=True, required=False, help_text="Ends the page's address."
    )
    seo_title = text_field(255, help_text="For search engines.")
    seo_description = text_field(1000)
    tax_class = serializers.CharField(max_length=50, required=False, help_text="A listed class.")
    is_gift_card = serializers.BooleanField(required=False)

    def validate_categories(self, ids: list[int]) -> list[int]:
        if Category.objects.filter(pk__in=ids).count() < len(set(ids)):
            raise no_such_category("categories")
        return ids


class NewProductSerializer(ProductFieldsSerializer):
    variants = serializers.ListField(
        child=NewVariantSerializer(), min_length=1, max_length=MAX_VARIANTS
    )
    images = serializers.ListField(
        child=serializers.CharField(
            max_length=2000, validators=[URLValidator(schemes=["http", "https"])]
        ),
        max_length=250,
        required=False,
        help_text="Links to pictures.",
    )


class StaffProductSerializer(ProductFieldsSerializer):
    id = Id()
    url = serializers.CharField(source="get_absolute_url")
    for_sale = serializers.BooleanField(help_text="False for a draft, or with no active variant.")
    categories = CategorySerializer(many=True)  # type: ignore[assignment]
    variants = StaffVariantSerializer(many=True)
    images = serializers.SerializerMethodField()

    def to_representation(self, instance: Product) -> Any:
        prefetch_related_objects([instance], "variants__picture")
        return super().to_representation(instance)

    def get_images(self, product: Product) -> list[str]:
        return [picture.url for picture in product.pictures.all()]


class StockRowSerializer(serializers.Serializer):
    id = Id()
    options = Options()
    sku = serializers.CharField()
    price = Money()
    stock = serializers.IntegerField(allow_null=True)
    is_active = serializers.BooleanField()


class StaffProductRowSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField()
    status = serializers.ChoiceField(Product.Status.values)
    for_sale = serializers.BooleanField(help_text="False for a draft, or with no active variant.")
    variants = StockRowSerializer(many=True)


class StaffProductQuery(PageQuery):
    q = text_field(500, label="Search", help_text="Words of a name or brand, or a SKU.")
    status = serializers.ChoiceField(Product.Status.values, required=False)
    category = CategoryName(required=False, help_text="Its name or id.")
    max_stock = count_field(required=False, help_text="Only products with a variant this low.")


class Products(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_products_list",
        "List products and stock",
        card="staff_products",
        access="sales.view_product",
        query=StaffProductQuery,
        response=StaffProductRowSerializer(many=True),
        text="q",
        pinned=True,
        examples=[
            "how many blue shirts are left?",
            "which products are drafts?",
            "find SKU A-12",
            "list everything in the knitwear category",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Products, drafts too, newest first, with each variant's id, price and stock."""
        products = inventory.search(Product.objects.order_by("-pk"), self.query.get("q", ""))
        if "status" in self.query:
            products = products.filter(status=self.query["status"])
        if "category" in self.query:
            category = Tree().named(self.query["category"], "category")
            products = inventory.within(products, [category.pk])
        if "max_stock" in self.query:
            products = inventory.running_low(products, self.query["max_stock"])
        return paginate(self, products.prefetch_related("variants"))

    @operation(
        "staff_products_create",
        "Create product",
        card="staff_product",
        access="sales.add_product",
        body=NewProductSerializer,
        response=StaffProductSerializer,
        status=201,
        examples=[
            "add a new product to the shop",
            "start selling a mug at 12.00",
            "list a new item for sale, with its price",
        ],
    )
    def post(self) -> Product:
        """Create a product with its variants. It is on sale at once, unless it is a draft."""

        def create() -> Product:
            fields = dict(self.data)
            variants, links = fields.pop("variants"), fields.pop("images", ())
            return services.create_product(fields, variants, links)

        return inventory.find(Product, self.write(create))


class OneProduct(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_products_retrieve",
        "Show product record",
        card="staff_product",
        access="sales.view_product",
        response=StaffProductSerializer,
        examples=["when does the sale on this product end?", "show its tags and tax class"],
    )
    def get(self, id: int) -> Product:
        """All that the shop keeps about a product, a draft too."""
        return inventory.find(Product, id)

    @operation(
        "staff_products_update",
        "Change product",
        card="staff_product",
        access="sales.change_product",
        body=ProductFieldsSerializer,
        response=StaffProductSerializer,
        examples=[
            "rename this product",
            "publish the draft",
            "hide it from the shop",
            "unlist this item from the site",
            "rewrite its description",
        ],
    )
    def patch(self, id: int) -> Product:
        """Change a product's text, categories or status. Prices and stock are its variants'."""
        self.write(lambda: services.change_product(id, self.data))
        return inventory.find(Product, id)


urlpatterns = [
    path("products/", Products.as_view()),
    path("products/<int:id>/", OneProduct.as_view()),
]
