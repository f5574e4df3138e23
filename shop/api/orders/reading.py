"""Reaching an order, by id or by a guest's link, and its invoices."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.api.cart import EDITS_CART, SHOWS_CART
from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previews import Preview, PreviewSerializer
from shop.core.serializers import Id
from shop.orders import access
from shop.orders.changes import Actor, changing
from shop.orders.models import PastOrder
from shop.orders.past.finding import IsPast
from shop.orders.reorder import give_up, reorder, restore_cart
from shop.representations.cart import describe_cart
from shop.representations.order_detail import OrderDetail
from shop.representations.order_lists import InvoiceSerializer, invoices_of
from shop.representations.orders import OrderSerializer

ORDER_IDS = {"id": "orders_list"}
SHOWS_ORDER: dict[str, Any] = {
    "response": OrderSerializer,
    "card": "order",
    "omit": ["history", "image"],
}
#: What a model can do without after a change, of which `last_change` tells. Cards show it all.
UNCHANGED = [
    *("history", "image", "lines", "fees", "address", "email", "created", "timeline"),
    *("coupons", "subtotal", "discount", "shipping", "shipping_method", "tax", "includes_tax"),
    "documents",
]


class InvoiceQuery(PageQuery):
    order = Id(required=False, help_text="Only this order's.")


class LinkSerializer(serializers.Serializer):
    link = serializers.CharField(max_length=500)


@extend_schema_field({"type": ["integer", "string"]})
class OrderNumber(serializers.Field):
    def to_internal_value(self, data: Any) -> int:
        try:
            return access.read_number(str(data))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class LostLinkSerializer(serializers.Serializer):
    number = OrderNumber(help_text="The order's number.")
    email = serializers.EmailField(max_length=254)


class MessageSerializer(serializers.Serializer):
    message = serializers.CharField()


class OneOrder(Endpoint):
    @operation(
        "orders_retrieve",
        "Show order",
        pinned=True,
        access=ANYONE,
        choices=ORDER_IDS,
        examples=["track order 12", "has my parcel shipped?"],
        **SHOWS_ORDER,
    )
    def get(self, id: int) -> OrderDetail | PastOrder:
        """One order: lines, tracking, payments, refunds, invoices, and what can be done now."""
        try:
            return OrderDetail(access.find(self.shopper, id).pk)
        except IsPast as past:
            return past.order


class Invoices(Endpoint):
    tag = "orders"

    @operation(
        "invoices_list",
        "My invoices",
        access=ANYONE,
        query=InvoiceQuery,
        response=InvoiceSerializer(many=True),
        card="invoices",
        choices={"order": "orders_list"},
        examples=["I need the invoice", "download my receipts", "where is my credit note?"],
    )
    def get(self) -> dict[str, Any]:
        """The shopper's invoices and credit notes, newest first, with links to print them."""
        invoices = invoices_of(self.shopper)
        if pk := self.query.get("order"):
            invoices = invoices.filter(order=access.find(self.shopper, pk))
        return paginate(self, invoices)


class Reorder(Endpoint):
    @operation(
        "orders_reorder",
        "Order again",
        choices=ORDER_IDS,
        examples=[
            "the same as last time",
            "buy those again",
            "reorder what I had before",
            "duplicate an old order",
        ],
        **EDITS_CART,
    )
    def post(self, id: int) -> dict[str, Any]:
        """Put an earlier order's items in the cart, at today's prices."""
        notices: list[str] = []
        self.write(lambda: notices.extend(reorder(self.shopper, access.find(self.shopper, id))))
        return describe_cart(self.shopper) | {"notices": notices}


class RestoreCart(Endpoint):
    @operation(
        "orders_restore_cart",
        "Put order back in cart",
        choices=ORDER_IDS,
        preview="orders_restore_cart_preview",
        approve="Cancel it and refill the cart",
        examples=["I didn't pay, give me my basket back"],
        **SHOWS_CART,
    )
    def post(self, id: int) -> dict[str, Any]:
        """Cancel an unpaid order, and put its items and coupons back in the cart."""
        notices: list[str] = []
        order = access.find(self.shopper, id)
        self.write(lambda: notices.extend(restore_cart(self.shopper, order.pk, self.agreed)))
        return describe_cart(self.shopper) | {"notices": notices}


class RestoreCartPreview(Endpoint):
    @operation(
        "orders_restore_cart_preview",
        "Put order back in cart",
        access=ANYONE,
        response=PreviewSerializer,
        effect="read",
        card="preview",
        listed=False,
    )
    def post(self, id: int) -> Preview:
        """What orders_restore_cart would do."""
        order = access.find(self.shopper, id)
        with changing(order.pk, Actor.customer(self.shopper), rehearse=True) as change:
            give_up(change)
        self.offer(change.fingerprint)
        return Preview(change.steps, order.pk)


class OpenLink(Endpoint):
    @operation(
        "orders_open_link",
        "Open order link",
        access=ANYONE,
        body=LinkSerializer,
        guests_only=True,
        effect="reversible",
        examples=["here is the link from my confirmation email"],
        **SHOWS_ORDER,
    )
    def post(self) -> OrderDetail:
        """Open a guest order with the link from its email, so that it can be tracked or changed."""
        return OrderDetail(self.write(lambda: access.open_link(self.shopper, self.data["link"])))


class SendLink(Endpoint):
    @operation(
        "orders_send_link",
        "Email my order link",
        access=ANYONE,
        body=LostLinkSerializer,
        guests_only=True,
        response=MessageSerializer,
        approve="Send the link",
        examples=["I ordered as a guest and lost the email", "I have no account, find my order"],
    )
    def post(self) -> dict[str, str]:
        """Email a guest order's link again."""
        self.write(lambda: access.send_link(self.shopper, self.data["number"], self.data["email"]))
        return {"message": _("If that order was placed with that email, its link is on its way.")}


urlpatterns = [
    path("invoices/", Invoices.as_view()),
    path("orders/<int:id>/", OneOrder.as_view()),
    path("orders/<int:id>/reorder/", Reorder.as_view()),
    path("orders/<int:id>/restore-cart/", RestoreCart.as_view()),
    path("orders/<int:id>/restore-cart/preview/", RestoreCartPreview.as_view()),
    path("orders/open-link/", OpenLink.as_view()),
    path("orders/send-link/", SendLink.as_view()),
]
