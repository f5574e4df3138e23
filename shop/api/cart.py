"""The cart, and the coupons on it."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.carts import coupons, services
from shop.core.serializers import Id
from shop.representations.cart import (
    CartSerializer,
    describe_cart,
)


class AddToCartSerializer(serializers.Serializer):
    variant = Id(help_text="A variant's id, not a product's.")
    quantity = serializers.IntegerField(min_value=1, max_value=services.MAX_QUANTITY, default=1)


class QuantitySerializer(serializers.Serializer):
    quantity = serializers.IntegerField(min_value=0, max_value=services.MAX_QUANTITY)
    was = serializers.IntegerField(required=False, help_text="Refuse if it is no longer this.")


class CodesSerializer(serializers.Serializer):
    codes = serializers.ListField(
        child=serializers.CharField(max_length=60), min_length=1, max_length=services.MAX_COUPONS
    )
    replace = serializers.BooleanField(default=False, help_text="Take the cart's others off.")


SHOWS_CART: dict[str, Any] = {
    "access": ANYONE,
    "response": CartSerializer,
    "card": "cart",
    "omit": ["url", "image"],
}
EDITS_CART: dict[str, Any] = SHOWS_CART | {"effect": "reversible"}


class Cart(Endpoint):
    @operation(
        "cart_retrieve",
        "Show cart",
        pinned=True,
        examples=["what's in my basket?", "show my cart", "what have I picked so far"],
        **SHOWS_CART,
    )
    def get(self) -> dict[str, Any]:
        """The cart's lines, coupons and total."""
        return describe_cart(self.shopper)


class Items(Endpoint):
    @operation(
        "cart_add",
        "Add to cart",
        body=AddToCartSerializer,
        pinned=True,
        examples=["put it in my basket", "I'll take two of those", "add the large one"],
        **EDITS_CART,
    )
    def post(self) -> dict[str, Any]:
        """Add units of a product variant to the cart."""
        self.write(lambda: services.add(self.shopper, self.data["variant"], self.data["quantity"]))
        return describe_cart(self.shopper)


class Item(Endpoint):
    @operation(
        "cart_set_quantity",
        "Change quantity",
        body=QuantitySerializer,
        examples=[
            "make that three instead",
            "increase the quantity",
            "I only want one",
            "change the amount in my basket",
        ],
        **EDITS_CART,
    )
    def put(self, variant: int) -> dict[str, Any]:
        """Set how many of a variant are in the cart."""
        quantity, known = self.data["quantity"], [self.data["was"]] if "was" in self.data else []
        self.write(lambda: services.set_quantity(self.shopper, variant, quantity, known=known))
        return describe_cart(self.shopper)

    @operation(
        "cart_remove",
        "Remove from cart",
        examples=[
            "take that out of my basket",
            "remove the mug",
            "empty my cart",
            "I don't want that one",
        ],
        **EDITS_CART,
    )
    def delete(self, variant: int) -> dict[str, Any]:
        """Take a variant out of the cart."""
        self.write(lambda: services.set_quantity(self.shopper, variant, 0))
        return describe_cart(self.shopper)


class Coupons(Endpoint):
    tag = "coupons"

    @operation(
        "cart_apply_coupons",
        "Apply coupon",
        body=CodesSerializer,
        examples=[
            "use the code SPRING10",
            "does code AUTUMN5 work?",
            "redeem this",
            "I have a promo code",
            "apply my voucher",
            "pay with my gift card",
        ],
        form="code",
        **EDITS_CART,
    )
    def post(self) -> dict[str, Any]:
        """Put coupon or gift card codes on the cart."""
        self.write(
            lambda: coupons.apply(
                self.shopper, self.data["codes"], keep_others=not self.data["replace"]
            )
        )
        return describe_cart(self.shopper)


class Coupon(Endpoint):
    tag = "coupons"

    @operation(
        "cart_remove_coupon",
        "Remove coupon",
        examples=["take the discount code off", "don't use my voucher", "remove code AUTUMN5"],
        **EDITS_CART,
    )
    def delete(self, code: str) -> dict[str, Any]:
        """Take a coupon or gift card off the cart."""
        self.write(lambda: coupons.remove(self.shopper, code))
        return describe_cart(self.shopper)


urlpatterns = [
    path("cart/", Cart.as_view()),
    path("cart/items/", Items.as_view()),
    path("cart/items/<int:variant>/", Item.as_view()),
    path("cart/coupons/", Coupons.as_view()),
    path("cart/coupons/<str:code>/", Coupon.as_view()),
]
