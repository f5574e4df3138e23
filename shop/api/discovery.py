"""Help with choosing: products beside one another, earlier purchases, and suggestions."""

from typing import Any

from django.conf import settings
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate, whole
from shop.api.products import BoughtSerializer, CategorySerializer
from shop.core.errors import NotFound
from shop.core.serializers import Id
from shop.discovery import bought, comparing, related, suggestions
from shop.representations.products import ComparedSerializer, ProductRowSerializer
from shop.sales import browsing
from shop.sales.browsing import Listing
from shop.sales.categories import Tree

#: As many as a card shows.
RELATED = 6


class RelatedSerializer(serializers.Serializer):
    results = ProductRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    currency = serializers.CharField()


class Ids(serializers.ListField):
    """As `ids=1&ids=2`, or `ids=1,2`."""

    child = Id()

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value([pk for each in data for pk in str(each).split(",")])


class CompareQuery(serializers.Serializer):
    ids = Ids(label="Products", allow_empty=False, help_text="Two to four products.")


class ComparisonSerializer(RelatedSerializer):
    results = ComparedSerializer(many=True)


class PurchaseQuery(PageQuery):
    q = serializers.CharField(
        label="Search", required=False, allow_blank=True, max_length=100, help_text="Of a name."
    )


class PurchaseSerializer(BoughtSerializer):
    product = Id(source="product_id")
    name = serializers.CharField()


class TypedQuery(serializers.Serializer):
    q = serializers.CharField(max_length=suggestions.LONGEST, help_text="What is typed so far.")


class SuggestionsSerializer(serializers.Serializer):
    phrases = serializers.ListField(
        child=serializers.CharField(), help_text="`q`, with its last word completed."
    )
    categories = CategorySerializer(many=True)
    products = ProductRowSerializer(many=True)
    currency = serializers.CharField()


def _describe(rows: list[Listing]) -> dict[str, Any]:
    return whole(rows) | {"currency": settings.SHOP_CURRENCY}


class Similar(Endpoint):
    tag = "products"

    @operation(
        "products_similar",
        "Similar products",
        access=ANYONE,
        response=RelatedSerializer,
        card="related",
        omit=["url", "image"],
        choices={"id": "products_list"},
        examples=[
            "anything else like this one?",
            "show me alternatives to it",
            "that is sold out, what comes closest?",
        ],
    )
    def get(self, id: int) -> dict[str, Any]:
        """Products in stock that are most like one product."""
        return _describe(related.similar(browsing.detail(pk=id).product.pk, RELATED))


class BoughtTogether(Endpoint):
    tag = "products"

    @operation(
        "products_bought_together",
        "Bought together",
        access=ANYONE,
        response=RelatedSerializer,
        card="related",
        omit=["url", "image"],
        choices={"id": "products_list"},
        examples=["what goes well with this?", "what do other people get along with it?"],
    )
    def get(self, id: int) -> dict[str, Any]:
        """Products in stock that several customers bought with one product. There may be none."""
        return _describe(related.bought_together(browsing.detail(pk=id).product.pk, RELATED))


class Compare(Endpoint):
    tag = "products"

    @operation(
        "products_compare",
        "Compare products",
        access=ANYONE,
        query=CompareQuery,
        response=ComparisonSerializer,
        card="comparison",
        omit=["url", "image"],
        choices={"ids": "products_list"},
        examples=[
            "compare these two",
            "what is the difference between them?",
            "which of the two is better?",
            "show them side by side",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Up to four products side by side: price, rating, options in stock and weight."""
        columns = comparing.compare(self.query["ids"])
        if missing := set(self.query["ids"]) - {each.listing.id for each in columns}:
            raise NotFound(_("Product %s is not on sale. Search for it by name.") % min(missing))
        return whole(columns) | {"currency": settings.SHOP_CURRENCY}


class Purchases(Endpoint):
    tag = "orders"

    @operation(
        "purchases_list",
        "What I bought before",
        access=ANYONE,
        query=PurchaseQuery,
        response=PurchaseSerializer(many=True),
        card="purchases",
        examples=[
            "what size did I get last time?",
            "which colour did I buy before?",
            "have I bought this before?",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The items that the shopper bought, newest first, with their sizes and what went back."""
        lines = bought.lines(self.shopper)
        for word in self.query.get("q", "").split():
            lines = lines.filter(name__icontains=word)
        return paginate(self, lines)


class Suggest(Endpoint):
    tag = "products"

    @operation(
        "products_suggest",
        "Suggest while typing",
        access=ANYONE,
        query=TypedQuery,
        response=SuggestionsSerializer,
        omit=["url", "image"],
        # A message to the clerk is never half typed, and this would only compete with the search.
        listed=False,
    )
    def get(self) -> dict[str, Any]:
        """Words, categories and products for a search box, from the start of a name."""
        found = suggestions.suggest(self.query["q"], Tree())
        return vars(found) | {"currency": settings.SHOP_CURRENCY}


urlpatterns = [
    path("purchases/", Purchases.as_view()),
    path("products/compare/", Compare.as_view()),
    path("products/suggestions/", Suggest.as_view()),
    path("products/<int:id>/similar/", Similar.as_view()),
    path("products/<int:id>/bought-together/", BoughtTogether.as_view()),
]
