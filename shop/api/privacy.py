"""Everything that the shop keeps about a customer, in one file."""

from typing import Any

from django.db.models import Q
from django.urls import path
from rest_framework import serializers

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.accounts.signals import exporting
from shop.api.account import AddressSerializer
from shop.api.deposit import EntrySerializer
from shop.api.endpoints import Endpoint, operation
from shop.api.payments import SavedMethodSerializer
from shop.api.stock_alerts import StockAlertSerializer
from shop.carts import services as carts
from shop.core.rates import RateLimit
from shop.coupons.models import Claim
from shop.deposits import services as deposits
from shop.deposits.models import Entry
from shop.orders import access
from shop.payments import charges
from shop.privacy import erasure
from shop.representations.cart import CartSerializer, describe_cart
from shop.representations.order_detail import OrderDetail
from shop.representations.orders import OrderSerializer
from shop.representations.payments import PaymentSerializer
from shop.reviews.models import Favourite, Question, Review
from shop.sales import stock_alerts

EXPORTS = RateLimit("account-exports", 10)


def _rows() -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField())


class ExportedOrderSerializer(OrderSerializer):
    metadata = serializers.DictField()


class ExportSerializer(serializers.Serializer):
    email = serializers.CharField()
    name = serializers.CharField()
    joined = serializers.DateTimeField()
    addresses = AddressSerializer(many=True)
    cart = CartSerializer()
    checkout = serializers.DictField(help_text="What was entered there, and not yet ordered.")
    cart_metadata = serializers.DictField()
    orders = ExportedOrderSerializer(many=True)
    deposit = EntrySerializer(many=True)
    top_ups = PaymentSerializer(many=True)
    saved_methods = SavedMethodSerializer(many=True)
    bank_accounts = serializers.ListField(child=serializers.CharField())
    coupons = serializers.ListField(child=serializers.CharField())
    favourites = serializers.ListField(child=serializers.CharField())
    stock_alerts = StockAlertSerializer(many=True)
    gift_cards = _rows()
    reviews = _rows()
    questions = _rows()
    tokens = _rows()
    tax_exemptions = _rows()
    more = serializers.DictField(help_text="From the site's other apps: chats and their traces.")


def describe(user: User) -> dict[str, Any]:
    shopper = Shopper(user)
    orders = access.orders_of(shopper).values_list("pk", flat=True)
    accounts = erasure.payments_of(user, access.orders_of(shopper)).exclude(refund_account="")
    answers: list[Any] = exporting.send(User, user=user)
    written = ("product__name", "created", "text")
    return {
        "email": user.email,
        "name": user.name,
        "joined": user.date_joined,
        "addresses": user.addresses.all(),
        "cart": describe_cart(shopper),
        "checkout": carts.draft(shopper),
        "cart_metadata": carts.metadata(shopper),
        "orders": map(OrderDetail, orders),
        "deposit": Entry.objects.filter(deposit=user.pk),
        "top_ups": charges.of(deposits.TOP_UP, user.pk).prefetch_related("refunds"),
        "saved_methods": user.saved_methods.all(),
        "bank_accounts": sorted(set(accounts.values_list("refund_account", flat=True))),
        "coupons": Claim.objects.filter(user=user).values_list("coupon__code", flat=True),
        "favourites": Favourite.objects.filter(user=user).values_list("product__name", flat=True),
        "stock_alerts": stock_alerts.of(shopper),
        "gift_cards": erasure.gift_cards_of(user, access.orders_of(shopper)).values(
            "ending", "created", "email", "name", "sender", "message"
        ),
        "reviews": Review.objects.filter(Q(user=user) | Q(order__in=orders)).values(
            *written, "rating"
        ),
        "questions": Question.objects.filter(user=user).values(*written, "answer"),
        "tokens": user.tokens.values("name", "created", "expires", "read_only"),
        "tax_exemptions": user.tax_exemptions.values("vat_number", "country", "region", "evidence"),
        "more": {name: part for _, parts in answers for name, part in parts.items()},
    }


class Export(Endpoint):
    @operation("account_export", "Download my data", response=ExportSerializer, effect="hidden")
    def get(self) -> dict[str, Any]:
        """All that the shop keeps about the customer."""
        EXPORTS.spend(self.shopper.key)
        self.headers["Content-Disposition"] = 'attachment; filename="my-data.json"'
        self.headers["Cache-Control"] = "no-store"
        return describe(self.user)


urlpatterns = [path("account/export/", Export.as_view())]
