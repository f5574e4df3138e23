"""The same choice, in the API. The clerk has each operation as a tool."""

from typing import Any

from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.carts.services import set_metadata
from shop.representations.cart import CartSerializer, describe_cart

from . import KEY, MAX_MESSAGE


class GiftWrapSerializer(serializers.Serializer):
    message = serializers.CharField(
        max_length=MAX_MESSAGE, allow_blank=True, default="", help_text="For the card."
    )


class GiftWrap(Endpoint):
    tag = "cart"

    @operation(
        "cart_add_gift_wrap",
        "Add gift wrap",
        access=ANYONE,
        body=GiftWrapSerializer,
        response=CartSerializer,
        effect="reversible",
        card="cart",
        examples=["it's a present", "can you wrap it?", "put a birthday card in"],
    )
    def put(self) -> dict[str, Any]:
        """Have the order gift-wrapped for a fee, with a message on a card."""
        self.write(lambda: set_metadata(self.shopper, KEY, {"wanted": True, **self.data}))
        return describe_cart(self.shopper)

    @operation(
        "cart_remove_gift_wrap",
        "Remove gift wrap",
        access=ANYONE,
        response=CartSerializer,
        effect="reversible",
        card="cart",
        examples=["no wrapping after all"],
    )
    def delete(self) -> dict[str, Any]:
        """Take the gift wrap and its fee off the cart."""
        self.write(lambda: set_metadata(self.shopper, KEY, None))
        return describe_cart(self.shopper)
