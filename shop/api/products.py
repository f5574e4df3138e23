"""The catalogue."""

from typing import Any

from django.conf import settings
from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, next_url, paginate
from shop.core.serializers import Id, Money
from shop.discovery import bought, demand
from shop.representations.products import ProductRowSerializer
from shop.reviews import questions
from shop.reviews import services as reviews
from shop.sales import browsing, descriptions, options, stock
from shop.sales.browsing import Filters, Sort
from shop.sales.categories import Tree
from shop.sales.models import Variant

#: The newest come with a product. `questions_list` searches them all.
QUESTIONS = 3


class ProductQuery(PageQuery):
    q = serializers.CharField(
        label="Search",
        required=False,
        allow_blank=True,
        max_length=browsing.MAX_QUERY,
        help_text="Keywords, a sentence or a SKU.",
    )
    category = serializers.CharField(required=False, help_text="A slug from categories_list.")
    min_price = Money(required=False)
    max_price = Money(required=False)
    options = serializers.CharField(required=False, help_text='Such as "Size: M; Colour: Blue".')
    in_stock = serializers.BooleanField(required=False)
    on_sale = serializers.BooleanField(required=False)
    sort = serializers.ChoiceField(Sort.values, required=False)


class ProductPageSerializer(serializers.Serializer):
    results = ProductRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    currency = serializers.CharField()
    count = serializers.IntegerField(required=False, help_text="With `q`. It stops at 1,000.")
    note = serializers.CharField(
        required=False, help_text="A corrected word, that these are near misses, or why none."
    )


class VariantSerializer(serializers.Serializer):
    id = Id()
    options = serializers.DictField(child=serializers.CharField())
    price = Money(help_text="What the buyer pays now.")
    regular_price = Money(required=False, help_text="If `price` is a sale price.")
    in_stock = serializers.BooleanField()
    delay = serializers.CharField(required=False, help_text="If it is on backorder.")
    barcode = serializers.CharField(required=False)
    grams = serializers.IntegerField(required=False, help_text="If it is not the product's.")
    image = serializers.CharField()


class AnswerSerializer(serializers.Serializer):
    question = serializers.CharField(source="text")
    answer = serializers.CharField()


class BoughtSerializer(serializers.Serializer):
    order = Id(source="order_id")
    bought = serializers.DateTimeField()
    variant = Id(source="variant_id")
    options = serializers.CharField()
    quantity = serializers.IntegerField(source="units")
    returned = serializers.IntegerField(source="sent_back", help_text="Or exchanged.")


class ShownVariantQuery(serializers.Serializer):
    variant = Id(required=False, help_text="To show first, such as a row's `matched`.")


class ProductSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField()
    url = serializers.CharField()
    brand = serializers.CharField()
    category = serializers.CharField()
    rating = serializers.DecimalField(2, 1, allow_null=True, help_text="Out of 5, if reviewed.")
    reviews = serializers.IntegerField()
    grams = serializers.IntegerField(allow_null=True, help_text="If all variants weigh the same.")
    currency = serializers.CharField()
    variants = VariantSerializer(many=True)
    selected = Id(help_text="The variant to offer first: the one asked for, if it is in stock.")
    description = serializers.CharField(help_text="Plain text.")
    images = serializers.ListField(child=serializers.CharField())
    questions = AnswerSerializer(many=True, help_text="The newest that staff have answered.")
    bought_before = BoughtSerializer(many=True, help_text="By this shopper, newest first.")


class CategoryQuery(PageQuery):
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class CategorySerializer(serializers.Serializer):
    id = Id()
    slug = serializers.CharField()
    name = serializers.CharField()
    parent = Id(source="parent_id", allow_null=True)  # type: ignore[assignment]


def _describe_variant(variant: Variant, image: str, weighed: bool) -> dict[str, Any]:
    price = variant.price
    optional = {
        "regular_price": variant.struck_out(price),
        "grams": weighed and variant.grams,
        "delay": stock.delay(variant),
        "barcode": variant.barcode,
    }
    return {
        "id": variant.pk,
        "options": dict(variant.options),
        "price": price,
        "in_stock": variant.in_stock,
        "image": image,
    } | {name: value for name, value in optional.items() if value}


class Products(Endpoint):
    tag = "products"

    @operation(
        "products_list",
        "Search products",
        access=ANYONE,
        query=ProductQuery,
        response=ProductPageSerializer,
        pinned=True,
        text="q",
        card="products",
        omit=["url", "image"],
        examples=[
            "I need a blue shirt",
            "do you sell lamps?",
            "I'm looking for a gift under $50",
            "show me the cheapest shoes you have",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Search or browse the products on sale. A row with a `variant` can go straight in the
        cart; for the others, products_retrieve lists the variants."""
        query = self.query
        filters = Filters(
            q=query.get("q", ""),
            category=query.get("category", ""),
            min_price=query.get("min_price"),
            max_price=query.get("max_price"),
            options=options.parse_filter(query.get("options", "")),
            in_stock=query.get("in_stock", False),
            on_sale=query.get("on_sale", False),
        )
        offset = (query["page"] - 1) * query["limit"]
        page = browsing.browse(filters, query.get("sort", Sort.RELEVANCE), offset, query["limit"])
        if not offset and "prefetch" not in self.request.headers.get("Sec-Purpose", ""):
            demand.note(self.shopper, filters, page)
        reply: dict[str, Any] = {
            "results": page.rows,
            "next": next_url(self) if page.has_next else None,
            "currency": settings.SHOP_CURRENCY,
        }
        if filters.q:
            reply["count"] = page.count()
        return reply | ({"note": page.note} if page.note else {})


class Product(Endpoint):
    tag = "products"

    @operation(
        "products_retrieve",
        "Show product",
        access=ANYONE,
        query=ShownVariantQuery,
        response=ProductSerializer,
        pinned=True,
        card="product",
        omit=["images", "image", "selected"],
        examples=[
            "tell me more about that one",
            "what sizes does it come in?",
            "is this in stock?",
        ],
    )
    def get(self, id: int) -> dict[str, Any]:
        """A product's description and rating, its variants with their options, prices and stock,
        and which of them this shopper bought before."""
        found = browsing.detail(pk=id)
        asked = (v for v in found.variants if v.pk == self.query.get("variant") and v.in_stock)
        rating, weights = reviews.rating(found.product), {v.grams for v in found.variants}
        differ, summary = len(weights) > 1, getattr(found.product, "summary", None)
        return {
            "id": found.product.pk,
            "name": found.product.name,
            "url": found.product.get_absolute_url(),
            "brand": found.product.brand,
            "category": summary.category if summary else "",
            "rating": rating.average,
            "reviews": rating.count,
            "grams": None if differ else weights.pop() or None,
            "currency": settings.SHOP_CURRENCY,
            "variants": [
                _describe_variant(v, found.gallery.url(v), differ) for v in found.variants
            ],
            "selected": next(asked, found.usual).pk,
            "description": descriptions.plain(found.product.description),
            "images": [picture.url for picture in found.pictures],
            "questions": questions.visible(id)[:QUESTIONS],
            "bought_before": bought.of_product(self.shopper, id),
        }


class Categories(Endpoint):
    tag = "products"

    @operation(
        "categories_list",
        "Show categories",
        access=ANYONE,
        query=CategoryQuery,
        response=CategorySerializer(many=True),
        card="categories",
        examples=["what kinds of things do you sell?", "which departments are there?"],
    )
    def get(self) -> dict[str, Any]:
        """The categories of products, each followed by those inside it."""
        return paginate(self, Tree().all)


urlpatterns = [
    path("products/", Products.as_view()),
    path("products/<int:id>/", Product.as_view()),
    path("categories/", Categories.as_view()),
]
