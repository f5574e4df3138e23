"""Taking an order for a customer."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from shop.accounts.serializers import PostalSerializer
from shop.actions.picking import WantedSerializer, by_variant
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.api.staff import records
from shop.api.staff.orders import StaffAction
from shop.carts.services import MAX_COUPONS, MAX_LINES
from shop.core import callouts, money
from shop.core.serializers import Id, Money
from shop.orders import phone_orders
from shop.orders.models import Order
from shop.orders.phone_orders import PERMISSION, PhoneOrder
from shop.representations.order_detail import OrderDetail
from shop.representations.quotes import QuoteSerializer, describe_quote
from shop.sales import inventory
from shop.sales.models import Variant


class PhoneOrderSerializer(serializers.Serializer):
    items = WantedSerializer(many=True, allow_empty=False, max_length=MAX_LINES)  # type: ignore[call-arg]
    customer = Id(required=False, help_text="An account. For anyone else, give email.")
    email = serializers.EmailField(required=False, max_length=254)
    new_address = PostalSerializer(required=False, help_text="Default: their usual one.")
    billing_address = PostalSerializer(required=False)
    coupons = serializers.ListField(
        child=serializers.CharField(max_length=50), required=False, max_length=MAX_COUPONS
    )
    shipping_method = Id(required=False, help_text="From staff_orders_quote.")


class OfferQuery(PageQuery):
    q = records.text_filter("A name, or a code such as the SKU.")


class VariantOnSaleSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField(source="__str__")
    sku = serializers.CharField(label="SKU")
    price = Money()
    price_text = serializers.SerializerMethodField()
    stock = serializers.IntegerField(allow_null=True, help_text="Null if not tracked.")

    def get_price_text(self, variant: Variant) -> str:
        return money.display(variant.price)


def _wanted(data: dict[str, Any]) -> PhoneOrder:
    rest = {name: value for name, value in data.items() if name != "items"}
    return PhoneOrder(by_variant(data["items"]), **rest)


class VariantsOnSale(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_variants_list",
        "Find items to order",
        access="sales.view_variant",
        query=OfferQuery,
        response=VariantOnSaleSerializer(many=True),
        omit=["price_text"],
        examples=["which item has this SKU?"],
    )
    def get(self) -> dict[str, Any]:
        """Variants on sale, with price and stock, to put on a customer's order."""
        return paginate(self, inventory.on_sale(self.query.get("q", "")))


class PhoneOrders(PreviewedEndpoint):
    tag, queryset = "staff orders", Order.objects.only("pk")

    @operation(
        "staff_orders_create",
        "Take an order",
        access=PERMISSION,
        body=PhoneOrderSerializer,
        status=201,
        approve="Place order and send link",
        examples=[
            "take a phone order for Sam",
            "order two mugs for sam@example.com and send a payment link",
            "create an order on a customer's behalf",
        ],
        **StaffAction.shows,
    )
    def post(self) -> tuple[Order, Preview]:
        """Place an unpaid order for any customer, and email them a link to pay."""
        change = phone_orders.place(self.user, _wanted(self.data))
        return change.order, Preview(change.summary)

    def respond(self, result: Any) -> Response:
        return super().respond(result if self.previewing else OrderDetail(result.pk))


class PhoneQuotes(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_orders_quote",
        "Price an order",
        access=PERMISSION,
        body=PhoneOrderSerializer,
        response=QuoteSerializer,
        effect="read",
        omit=["url", "image"],
        examples=["what would three of these cost this customer, delivered?"],
    )
    def post(self) -> dict[str, Any]:
        """What some items would cost a customer with shipping and tax, and the ways to ship."""
        wanted = _wanted(self.data)
        return describe_quote(callouts.atomic(lambda: phone_orders.quote(self.user, wanted)))


urlpatterns = [
    path("variants/", VariantsOnSale.as_view()),
    *PhoneOrders.routes("orders/new/"),
    path("orders/quote/", PhoneQuotes.as_view()),
]
