"""Products to offer beside another, or to someone who is typing."""

from typing import Any

from django.conf import settings
from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import whole
from shop.api.products import CategorySerializer, ProductRowSerializer
from shop.discovery import related, suggestions
from shop.sales import browsing
from shop.sales.browsing import Listing
from shop.sales.categories import Tree

#: As many as a card shows.
RELATED = 6


class RelatedSerializer(serializers.Serializer):
    results = ProductRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    currency = serializers.CharField()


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
    path("products/suggestions/", Suggest.as_view()),
    path("products/<int:id>/similar/", Similar.as_view()),
    path("products/<int:id>/bought-together/", BoughtTogether.as_view()),
]
