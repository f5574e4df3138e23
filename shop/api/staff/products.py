"""Keeping the catalogue: products, variants, prices, stock and categories."""

from typing import Any

from django.core.validators import URLValidator
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, page_of, paginate
from shop.api.products import CategorySerializer
from shop.core.errors import Invalid
from shop.core.serializers import Id, Money
from shop.sales import inventory, options, services
from shop.sales.models import MAX_COUNT, Category, Product, Variant

MAX_VARIANTS = 2048


def _count(**kwargs: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_COUNT, **kwargs)


def _text(length: int, **kwargs: Any) -> serializers.CharField:
    return serializers.CharField(max_length=length, required=False, allow_blank=True, **kwargs)


class Options(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        return options.parse(super().run_validation(data))

    def to_representation(self, value: Any) -> str:
        return options.as_typed(value)


class VariantFieldsSerializer(serializers.Serializer):
    options = Options(required=False, allow_blank=True, help_text='Such as "Size: M; Colour: Red".')
    sku = _text(255, label="SKU")
    regular_price = Money()
    compare_at_price = Money(required=False, allow_null=True, help_text="Only shown, struck out.")
    sale_price = Money(required=False, allow_null=True, help_text="Null ends the sale.")
    sale_starts = serializers.DateTimeField(required=False, allow_null=True)
    sale_ends = serializers.DateTimeField(required=False, allow_null=True)
    grams = _count(required=False)
    is_active = serializers.BooleanField(required=False, help_text="False takes it off sale.")


class NewVariantSerializer(VariantFieldsSerializer):
    stock = _count(required=False, allow_null=True, help_text="Leave out if not tracked.")


class StaffVariantSerializer(NewVariantSerializer):
    id = Id()
    product = Id(source="product_id")
    price = Money(help_text="What a buyer pays now.")


class StockCountSerializer(serializers.Serializer):
    stock = _count(allow_null=True, help_text="Unsold units on the shelf. Null ends tracking.")
    note = _text(255)


class ProductFieldsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=255)
    description = _text(100_000, help_text="Text or simple HTML.")
    brand = _text(255)
    tags = _text(5000, help_text="All its words for search, separated by commas.")
    status = serializers.ChoiceField(Product.Status.values, required=False)
    categories = serializers.ListField(child=Id(), max_length=100, required=False)
    handle = serializers.SlugField(
        max_length=255, allow_unicode=True, required=False, help_text="Ends the page's address."
    )
    tax_class = serializers.CharField(max_length=50, required=False, help_text="A listed class.")

    def validate_categories(self, ids: list[int]) -> list[int]:
        if Category.objects.filter(pk__in=ids).count() < len(set(ids)):
            raise _no_such_category("categories")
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
    q = _text(500, label="Search", help_text="Words of a name or brand, or a SKU.")
    status = serializers.ChoiceField(Product.Status.values, required=False)
    max_stock = _count(required=False, help_text="Only products with a variant this low.")


class CategoryFieldsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    slug = serializers.SlugField(max_length=150, allow_unicode=True, required=False)
    parent = Id(source="parent_id", required=False, allow_null=True)  # type: ignore[assignment]

    def validate_parent(self, pk: int | None) -> int | None:
        if pk and not Category.objects.filter(pk=pk).exists():
            raise _no_such_category("parent")
        return pk


def _no_such_category(field: str) -> Invalid:
    message = _("No category has that id. Take one from the list of categories.")
    return Invalid("unknown_category", message, field=field)


class Products(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_products_list",
        "List products and stock",
        access="sales.view_product",
        query=StaffProductQuery,
        response=page_of(StaffProductRowSerializer),
        text="q",
        pinned=True,
        examples=["how many blue shirts are left?", "which products are drafts?", "find SKU A-12"],
    )
    def get(self) -> dict[str, Any]:
        """Products, drafts too, newest first, with each variant's id, price and stock."""
        products = inventory.search(Product.objects.order_by("-pk"), self.query.get("q", ""))
        if "status" in self.query:
            products = products.filter(status=self.query["status"])
        if "max_stock" in self.query:
            products = inventory.running_low(products, self.query["max_stock"])
        return paginate(self, products.prefetch_related("variants"))

    @operation(
        "staff_products_create",
        "Create product",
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


class Variants(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_variants_create",
        "Add variant",
        access="sales.add_variant",
        body=NewVariantSerializer,
        response=StaffVariantSerializer,
        status=201,
        examples=["add size XL to this shirt", "offer it in green too"],
    )
    def post(self, product: int) -> Variant:
        """Add a size, colour or other variant to a product."""
        return inventory.find(Variant, self.write(lambda: services.add_variant(product, self.data)))


class OneVariant(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_variants_update",
        "Change price or variant",
        access="sales.change_variant",
        body=VariantFieldsSerializer,
        response=StaffVariantSerializer,
        examples=[
            "raise the price to 25",
            "mark the lamp down by 20%",
            "put it on sale until Sunday",
            "stop selling size S",
            "change its SKU or weight",
        ],
    )
    def patch(self, variant: int) -> Variant:
        """Change a variant's price, timed sale, options or SKU."""
        self.write(lambda: services.change_variant(variant, self.data))
        return inventory.find(Variant, variant)


class Stock(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_stock_count",
        "Set stock",
        access="sales.change_variant",
        body=StockCountSerializer,
        response=StaffVariantSerializer,
        examples=[
            "we have 40 of those on the shelf",
            "restock the kettle",
            "a delivery of 20 came from the supplier",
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


class Categories(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_categories_create",
        "Create category",
        access="sales.add_category",
        body=CategoryFieldsSerializer,
        response=CategorySerializer,
        status=201,
        examples=["make a new category for toys"],
    )
    def post(self) -> Category:
        """Create a category of products."""
        made = self.write(lambda: services.save_category(Category(**self.data)))
        return inventory.find(Category, made)


class OneCategory(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_categories_update",
        "Change category",
        access="sales.change_category",
        body=CategoryFieldsSerializer,
        response=CategorySerializer,
        examples=["rename the category", "move boots under footwear"],
    )
    def patch(self, id: int) -> Category:
        """Rename a category, or move it into another."""
        self.write(lambda: services.change_category(id, self.data))
        return inventory.find(Category, id)


urlpatterns = [
    path("products/", Products.as_view()),
    path("products/<int:id>/", OneProduct.as_view()),
    path("products/<int:product>/variants/", Variants.as_view()),
    path("variants/<int:variant>/", OneVariant.as_view()),
    path("variants/<int:variant>/stock/", Stock.as_view()),
    path("categories/", Categories.as_view()),
    path("categories/<int:id>/", OneCategory.as_view()),
]
