"""Waiting for something that is sold out."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previews import Preview, PreviewSerializer
from shop.core.serializers import Id
from shop.sales import stock_alerts
from shop.sales.models import StockAlert


class NewAlertSerializer(serializers.Serializer):
    variant = Id(help_text="One that is sold out.")
    email = serializers.EmailField(required=False, max_length=254, help_text="Guests only.")


class StockAlertSerializer(serializers.Serializer):
    id = Id()
    variant = Id(source="variant_id")
    name = serializers.CharField(source="variant")
    email = serializers.CharField()
    created = serializers.DateTimeField()


class Alerts(Endpoint):
    tag = "products"

    @operation(
        "stock_alerts_list",
        "My stock alerts",
        access=ANYONE,
        query=PageQuery,
        response=StockAlertSerializer(many=True),
        card="stock_alerts",
        examples=["which restock alerts do I have?", "what am I on the waiting list for?"],
    )
    def get(self) -> dict[str, Any]:
        """The sold-out variants that the shopper waits for."""
        return paginate(self, stock_alerts.of(self.shopper))

    @operation(
        "stock_alerts_create",
        "Email me when it is back",
        access=ANYONE,
        body=NewAlertSerializer,
        response=StockAlertSerializer,
        status=201,
        card="stock_alert",
        preview="stock_alerts_create_preview",
        approve="Email me",
        examples=[
            "tell me when it is back in stock",
            "notify me when you have my size again",
            "put me on the waiting list",
        ],
    )
    def post(self) -> StockAlert:
        """Email the shopper once, when a sold-out variant is back. A guest gives email."""

        def create() -> StockAlert:
            return stock_alerts.create(
                self.shopper, self.data["variant"], self.data.get("email", "")
            )

        return stock_alerts.find(self.shopper, self.write(create))


class AlertPreview(Endpoint):
    tag = "products"

    @operation(
        "stock_alerts_create_preview",
        "Email me when it is back",
        access=ANYONE,
        body=NewAlertSerializer,
        response=PreviewSerializer,
        effect="read",
        card="preview",
        listed=False,
    )
    def post(self) -> Preview:
        """What stock_alerts_create would do."""
        item, to = stock_alerts.check(
            self.shopper, self.data["variant"], self.data.get("email", "")
        )
        step = _("We will email %(email)s once, when %(item)s is back.")
        return Preview([step % {"email": to, "item": item}])


class OneAlert(Endpoint):
    tag = "products"

    @operation(
        "stock_alerts_delete",
        "Stop a stock alert",
        access=ANYONE,
        effect="reversible",
        choices={"id": "stock_alerts_list"},
        examples=["take me off the waiting list", "stop the back-in-stock email"],
    )
    def delete(self, id: int) -> None:
        """Stop waiting for a variant."""
        self.write(lambda: stock_alerts.find(self.shopper, id).delete())


urlpatterns = [
    path("stock-alerts/", Alerts.as_view()),
    path("stock-alerts/preview/", AlertPreview.as_view()),
    path("stock-alerts/<int:id>/", OneAlert.as_view()),
]
