"""What shipping costs, before there is a cart."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.core.serializers import Country
from shop.pricing import estimates
from shop.representations.shipping import EstimateRowSerializer, describe_estimate


class EstimateQuery(serializers.Serializer):
    country = Country(required=False, allow_blank=True, max_length=100)
    region = serializers.CharField(
        label="State or region", required=False, allow_blank=True, max_length=100
    )
    postcode = serializers.CharField(required=False, allow_blank=True, max_length=20)


class EstimateSerializer(serializers.Serializer):
    results = EstimateRowSerializer(many=True)
    note = serializers.CharField()


class Estimates(Endpoint):
    @operation(
        "shipping_estimate",
        "Shipping prices and dates",
        access=ANYONE,
        query=EstimateQuery,
        response=EstimateSerializer,
        card="shipping",
        examples=[
            "how much is shipping?",
            "what does delivery cost",
            "do you ship to Canada?",
            "how long does delivery take",
            "when would it arrive if I order today",
            "is there free shipping",
            "what delivery options do you have",
            "can I collect it from the shop",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Shipping methods, prices and dates for a place, with no cart. With no place: for the
        customer's address, or wherever the shop ships."""
        user = self.shopper.user
        given = (self.query.get(name, "") for name in ("country", "region", "postcode"))
        return describe_estimate(estimates.estimate(estimates.place_asked(user, *given), user))


urlpatterns = [path("shipping/estimate/", Estimates.as_view())]
