"""A customer's favourite products."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, next_url
from shop.core.serializers import Id
from shop.representations.products import ProductRowSerializer
from shop.reviews import favourites, products


class FavouriteSerializer(serializers.Serializer):
    product = Id()
    name = serializers.CharField()
    is_favourite = serializers.BooleanField()


class Favourites(Endpoint):
    @operation(
        "favourites_list",
        "My favourites",
        query=PageQuery,
        response=ProductRowSerializer(many=True),
        card="products",
        omit=["url", "image"],
        examples=["my wishlist", "show the things I liked", "what did I save for later?"],
    )
    def get(self) -> dict[str, Any]:
        """The customer's favourite products that are on sale."""
        limit = self.query["limit"]
        page = favourites.listed(self.user, (self.query["page"] - 1) * limit, limit)
        return {"results": page.rows, "next": next_url(self) if page.has_next else None}


class Favourite(Endpoint):
    @operation(
        "favourites_add",
        "Add to favourites",
        response=FavouriteSerializer,
        effect="reversible",
        choices={"product": "products_list"},
        examples=[
            "put this on my wishlist",
            "save it for later",
            "I love that, remember it for me",
        ],
    )
    def put(self, product: int) -> dict[str, Any]:
        """Keep a product among the favourites."""
        self.write(lambda: favourites.add(self.user, product))
        kept = favourites.has(self.user, product)
        return {"product": product, "name": products.on_sale(product).name, "is_favourite": kept}

    @operation(
        "favourites_remove",
        "Remove from favourites",
        effect="reversible",
        choices={"product": "favourites_list"},
        examples=["take it off my wishlist", "unsave that one"],
    )
    def delete(self, product: int) -> None:
        """Remove a product from the favourites."""
        self.write(lambda: favourites.remove(self.user, product))


urlpatterns = [
    path("favourites/", Favourites.as_view()),
    path("favourites/<int:product>/", Favourite.as_view()),
]
