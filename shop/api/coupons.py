"""A shopper's coupons."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.carts import coupons as cart_coupons
from shop.core.serializers import Money
from shop.coupons import services
from shop.coupons.models import Coupon
from shop.representations.cart import RefusalSerializer, SavingSerializer, describe_coupons
from shop.representations.coupons import describe


class CouponSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Empty if it applies automatically.")
    name = serializers.CharField()
    summary = serializers.CharField()
    covers = serializers.CharField(help_text="Empty for everything.")
    ends = serializers.DateTimeField(allow_null=True)
    stackable = serializers.BooleanField()
    claimed = serializers.BooleanField()
    problem = serializers.CharField(required=False, help_text="Why it cannot be used now.")


class CodeSerializer(serializers.Serializer):
    code = serializers.CharField(max_length=40)


class BestCouponsSerializer(serializers.Serializer):
    coupons = SavingSerializer(many=True)
    refused_coupons = RefusalSerializer(many=True)
    saves = Money()


class Coupons(Endpoint):
    @operation(
        "coupons_list",
        "Coupons",
        access=ANYONE,
        query=PageQuery,
        response=CouponSerializer(many=True),
        card="coupons",
        examples=[
            "do you have any discounts?",
            "coupons",
            "is there an offer for new customers",
            "what vouchers do I have",
            "any promotions on?",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The shop's deals: automatic discounts, public coupons, and those claimed."""
        page = paginate(self, services.within_reach(self.shopper.user))
        return page | {"results": describe(page["results"], self.shopper.user)}

    @operation(
        "coupons_claim",
        "Claim coupon",
        body=CodeSerializer,
        response=CouponSerializer,
        effect="reversible",
        examples=[
            "save this code for later",
            "keep code AUTUMN5 safe for another day",
            "add the voucher to my account",
        ],
    )
    def post(self) -> dict[str, Any]:
        """Keep a coupon in the account for later. This does not put it on the cart."""
        pk = self.write(lambda: services.claim(self.user, self.data["code"]))
        return describe([Coupon.objects.get(pk=pk)], self.user)[0]


class Best(Endpoint):
    @operation(
        "coupons_best",
        "Best coupons for the cart",
        access=ANYONE,
        response=BestCouponsSerializer,
        card="best_coupons",
        examples=["get me the best deal", "which coupon saves the most?", "can I get it cheaper"],
    )
    def get(self) -> dict[str, Any]:
        """The combination of coupons that saves most on the cart, and why the others do not
        apply. To use it, call cart_apply_coupons with replace."""
        bill = cart_coupons.best(self.shopper)
        return describe_coupons(bill) | {"saves": bill.discount}


urlpatterns = [path("coupons/", Coupons.as_view()), path("coupons/best/", Best.as_view())]
