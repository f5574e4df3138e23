"""Quotes, new orders and the list of orders."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.accounts.serializers import PostalSerializer
from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.orders.reading import SHOWS_ORDER
from shop.api.paging import PageQuery, paginate
from shop.core.serializers import Id, Money
from shop.orders import attribution, checkout
from shop.orders.checkout import Choices
from shop.orders.models import Order
from shop.payments.serializers import SAVED_METHODS, PaymentChoice, PayWithSerializer
from shop.representations.order_detail import OrderDetail
from shop.representations.order_lists import OrderRowSerializer, listed
from shop.representations.quotes import QuoteSerializer, RecipientSerializer, describe_quote


class CheckoutSerializer(PayWithSerializer):
    payment = PaymentChoice(
        gift_card=True,
        help_text="`deposit`: prepaid balance. `card`: gives a link to pay. "
        "`gift_card`: if those on the cart pay it all.",
    )
    address = Id(required=False, help_text="A saved address. Default: the default one.")
    new_address = PostalSerializer(required=False)
    billing_address = PostalSerializer(required=False, help_text="Only if it differs.")
    email = serializers.EmailField(required=False, max_length=254, help_text="Guests only.")
    shipping_method = Id(
        required=False,
        help_text="From orders_quote or shipping_estimate. Default: the cheapest delivery.",
    )
    from_deposit = Money(required=False, help_text="Pay this part from the deposit.")
    save_card = serializers.BooleanField(required=False)
    gift_to = RecipientSerializer(required=False, help_text="Who gets the gift cards bought.")


class QuoteQuestionSerializer(CheckoutSerializer):
    payment = PaymentChoice(gift_card=True, required=False)


class OrderQuery(PageQuery):
    status = serializers.ChoiceField(Order.Status.values, required=False)


class Orders(Endpoint):
    @operation(
        "orders_list",
        "My orders",
        access=ANYONE,
        query=OrderQuery,
        response=OrderRowSerializer(many=True),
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
        """The shopper's orders, newest first, with their status, lines, payment and tracking."""
        return paginate(self, listed(self.shopper, self.query.get("status", "")))

    @operation(
        "orders_create",
        "Check out",
        access=ANYONE,
        body=CheckoutSerializer,
        status=201,
        preview="orders_quote",
        form="checkout",
        approve="Buy now",
        choices=SAVED_METHODS | {"address": "addresses_list"},
        examples=["buy it now", "check out", "place the order", "pay for my basket"],
        **SHOWS_ORDER,
    )
    def post(self) -> OrderDetail:
        """Order and pay for the cart. A guest gives email and new_address."""
        via = attribution.of(self.request, Order.Channel.API)
        return OrderDetail(
            self.write(lambda: checkout.place(self.shopper, Choices(**self.data), self.agreed, via))
        )


class Quotes(Endpoint):
    @operation(
        "orders_quote",
        "Total with shipping and tax",
        access=ANYONE,
        body=QuoteQuestionSerializer,
        response=QuoteSerializer,
        effect="read",
        card="quote",
        form="checkout",
        omit=["url", "image"],
        choices=SAVED_METHODS | {"address": "addresses_list"},
        examples=["how much will it be with delivery?", "what are my shipping options"],
    )
    def post(self) -> dict[str, Any]:
        """What the cart would cost with shipping and tax, and the ways to ship it."""
        quote = checkout.quote(self.shopper, Choices(**self.data))
        # With a way to pay it is an order's preview, which nobody should approve in vain.
        if "payment" in self.data:
            checkout.require_ready(quote)
        self.offer(quote.fingerprint)
        return describe_quote(quote)


urlpatterns = [path("orders/", Orders.as_view()), path("orders/quote/", Quotes.as_view())]
