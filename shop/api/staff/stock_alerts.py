"""What shoppers wait for."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.core.serializers import Id
from shop.sales import stock_alerts


class WantedSerializer(serializers.Serializer):
    variant = Id(source="pk")
    product = Id(source="product_id")
    name = serializers.CharField(source="*")
    sku = serializers.CharField()
    waiting = serializers.IntegerField(help_text="How many people.")
    since = serializers.DateTimeField()


class Wanted(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_stock_alerts_list",
        "What people wait for",
        access="sales.view_stockalert",
        query=PageQuery,
        response=WantedSerializer(many=True),
        card="staff_stock_alerts",
        examples=["what are customers waiting for?", "which sold-out items are most wanted?"],
    )
    def get(self) -> dict[str, Any]:
        """Sold-out variants with how many people asked to hear when they are back, most first."""
        return paginate(self, stock_alerts.wanted())


urlpatterns = [path("stock-alerts/", Wanted.as_view())]
