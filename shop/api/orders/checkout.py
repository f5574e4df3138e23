"""Quotes, new orders and the list of orders."""

from typing import Any

from django.conf import settings
from django.urls import path
from rest_framework import serializers

from shop.api.account import PostalSerializer
from shop.api.cart import CartLineSerializer, SavingSerializer, describe_coupons, describe_lines
from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.fields import Id, Money
from shop.api.orders.detail import OrderDetail
from shop.api.orders.serializers import SHOWS_ORDER, OrderSummarySerializer
from shop.api.paging import PageQuery, page_of, paginate
from shop.api.payments import SAVED_METHODS, PayWithSerializer
from shop.orders import access, checkout
from shop.orders.checkout import Choices, Quote
from shop.orders.models import Order
from shop.payments import sources


class WhereToSerializer(serializers.Serializer):
    address = Id(required=False, help_text="A saved address. Default: the default one.")
    new_address = PostalSerializer(required=False)


class CheckoutSerializer(PayWithSerializer, WhereToSerializer):
    email = serializers.EmailField(required=False, max_length=254, help_text="Guests only.")
    shipping_method = Id(required=False, help_text="From orders_quote. Default: the cheapest.")
    from_deposit = Money(required=False, help_text="Pay this part from the deposit.")
    save_card = serializers.BooleanField(required=False)


class QuoteQuestionSerializer(CheckoutSerializer):
    payment = serializers.ChoiceField(sources.CHOICES, required=False)


class ShippingOptionSerializer(serializers.Serializer):
    id = Id(allow_null=True)
    name = serializers.CharField()
    price = Money()


class QuoteSerializer(serializers.Serializer):
    lines = CartLineSerializer(many=True)
    email = serializers.CharField()
    address = PostalSerializer()
    shipping_method = serializers.CharField()
    shipping_options = ShippingOptionSerializer(many=True)
    coupons = SavingSerializer(many=True)
    subtotal = Money()
    discount = Money()
    shipping = Money()
    tax = Money()
    includes_tax = serializers.BooleanField()
    total = Money()
    currency = serializers.CharField()
    from_deposit = Money()
    to_pay = Money(help_text="What the deposit does not cover.")
    pay_with = serializers.CharField(help_text="What pays that.")


class OrderQuery(PageQuery):
    status = serializers.ChoiceField(Order.Status.values, required=False)


def describe_quote(quote: Quote) -> dict[str, Any]:
    bill = quote.bill
    amounts = ("subtotal", "discount", "shipping", "tax", "includes_tax", "total")
    return {
        **{name: getattr(bill, name) for name in amounts},
        **describe_coupons(bill),
        "lines": describe_lines(quote.cart.lines, bill),
        "email": quote.email,
        "address": quote.address,
        "shipping_method": bill.rate and bill.rate.name,
        "shipping_options": bill.rates,
        "currency": settings.SHOP_CURRENCY,
        "from_deposit": quote.from_deposit,
        "to_pay": quote.to_pay,
        "pay_with": quote.source.label if quote.source else "",
    }


class Orders(Endpoint):
    tag = "orders"

    @operation(
        "orders_list",
        "My orders",
        access=ANYONE,
        query=OrderQuery,
        response=page_of(OrderSummarySerializer),
        card="orders",
        omit=["url"],
        examples=[
            "where is my order?",
            "where is my parcel",
            "my parcel hasn't arrived",
            "it has not arrived",
            "when will my delivery come",
            "what did I buy last time",
            "show my purchase history",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The shopper's orders, newest first, with their status and lines."""
        orders = access.orders_of(self.shopper).prefetch_related("lines")
        if status := self.query.get("status"):
            orders = orders.filter(status=status)
        return paginate(self, orders)

    @operation(
        "orders_create",
        "Check out",
        access=ANYONE,
        body=CheckoutSerializer,
        status=201,
        pinned=True,
        preview="orders_quote",
        approve="Place order and pay",
        choices=SAVED_METHODS | {"address": "addresses_list"},
        examples=["buy it now", "check out", "place the order", "pay for my basket"],
        **SHOWS_ORDER,
    )
    def post(self) -> OrderDetail:
        """Order and pay for the cart. A guest gives email and new_address."""
        return OrderDetail(
            self.write(lambda: checkout.place(self.shopper, Choices(**self.data), self.agreed))
        )


class Quotes(Endpoint):
    tag = "orders"

    @operation(
        "orders_quote",
        "Total with shipping and tax",
        access=ANYONE,
        body=QuoteQuestionSerializer,
        response=QuoteSerializer,
        effect="read",
        card="quote",
        omit=["url", "image"],
        choices=SAVED_METHODS | {"address": "addresses_list"},
        examples=["how much will it be with delivery?", "what are my shipping options"],
    )
    def post(self) -> dict[str, Any]:
        """What the cart would cost with shipping and tax, and the ways to ship it."""
        quote = checkout.quote(self.shopper, Choices(**self.data))
        self.offer(quote.fingerprint)
        return describe_quote(quote)


urlpatterns = [path("orders/", Orders.as_view()), path("orders/quote/", Quotes.as_view())]
