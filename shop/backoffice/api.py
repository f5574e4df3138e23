"""The set-up guide, for the staff API. It is here because it knows the clerk."""

from typing import Any

from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import whole
from shop.backoffice import setup


class SetupLinkSerializer(serializers.Serializer):
    title = serializers.CharField()
    url = serializers.CharField()


class SetupStepSerializer(serializers.Serializer):
    title = serializers.CharField()
    is_done = serializers.BooleanField()
    state = serializers.CharField()
    stops_sales = serializers.BooleanField(help_text="No order is taken until it is done.")
    links = SetupLinkSerializer(many=True)


class Setup(Endpoint):
    tag = "shop settings"

    @operation(
        "staff_setup_list",
        "What is left to set up",
        access="core.view_shop",
        response=SetupStepSerializer(many=True),
        card="setup",
        examples=[
            "is the shop ready to open?",
            "what do I still have to set up?",
            "why can nobody place an order?",
            "are we ready to go live",
        ],
    )
    def get(self) -> dict[str, Any]:
        """How details, products, shipping, tax, payment, email, policies and the model stand."""
        return whole(setup.steps())
