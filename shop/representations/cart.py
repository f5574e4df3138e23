"""A cart, with its lines and coupons."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.accounts.shopper import Shopper
from shop.carts import contents, gift_cards, hints
from shop.carts.models import CartLine
from shop.core.serializers import Id, Money
from shop.coupons.offers import Offer
from shop.giftcards.services import obstacle
from shop.pricing.lines import Bill
from shop.sales import stock
from shop.sales.pictures import gallery


class CartLineSerializer(serializers.Serializer):
    variant = Id()
    product = Id()
    name = serializers.CharField()
    options = serializers.CharField()
    url = serializers.CharField()
    image = serializers.CharField()
    quantity = serializers.IntegerField()
    unit_price = Money()
    subtotal = Money()
    problem = serializers.CharField(required=False, help_text="What would stop the checkout.")
    is_gift_card = serializers.BooleanField(required=False)
    delay = serializers.CharField(required=False, help_text="If it is on backorder.")


class FeeSerializer(serializers.Serializer):
    code = serializers.CharField(source="fee")
    name = serializers.CharField()
    quantity = serializers.IntegerField()
    unit_price = Money()
    subtotal = Money()


class SavingSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Empty if it is automatic.")
    name = serializers.CharField()
    saves = Money()
    note = serializers.CharField(required=False)


class RefusalSerializer(serializers.Serializer):
    code = serializers.CharField()
    reason = serializers.CharField()


class HintSerializer(serializers.Serializer):
    name = serializers.CharField()
    text = serializers.CharField()
    url = serializers.CharField()


class PayingCardSerializer(serializers.Serializer):
    ending = serializers.CharField(help_text="Takes it off the cart, as a coupon's code does.")
    pays = Money()
    left = Money(help_text="On it afterwards.")
    problem = serializers.CharField(required=False)


class CartSerializer(serializers.Serializer):
    lines = CartLineSerializer(many=True)
    fees = FeeSerializer(many=True, help_text="They count in the subtotal.")
    count = serializers.IntegerField(help_text="Units in all.")
    coupons = SavingSerializer(many=True)
    refused_coupons = RefusalSerializer(many=True)
    hints = HintSerializer(many=True, help_text="Discounts within reach.")
    subtotal = Money()
    discount = Money()
    total = Money(help_text="Before shipping, and any tax that is added.")
    gift_cards = PayingCardSerializer(many=True, required=False)
    to_pay = Money(required=False, help_text="What gift cards leave.")
    currency = serializers.CharField()
    notices = serializers.ListField(child=serializers.CharField(), required=False)


def describe_lines(lines: Sequence[CartLine], bill: Bill) -> list[dict[str, Any]]:
    images = gallery.urls([line.variant for line in lines])
    return [
        {
            "variant": item.variant_id,
            "product": item.product_id,
            "name": item.name,
            "options": item.options,
            "url": line.variant.product.get_absolute_url(),
            "image": images[line.variant_id],
            "quantity": item.quantity,
            "unit_price": item.unit_price,
            "subtotal": item.subtotal,
        }
        | ({"is_gift_card": True} if item.gift_card else {})
        | ({"problem": problem} if (problem := contents.problem(line)) else {})
        | ({"delay": delay} if (delay := stock.delay(line.variant, line.quantity)) else {})
        for line, item in zip(lines, bill.goods, strict=True)
    ]


def describe_savings(savings: Mapping[str, int], offers: Sequence[Offer]) -> list[dict[str, Any]]:
    names = {each.code: each.name for each in offers}
    automatic = {each.code for each in offers if each.is_automatic}
    return [
        {"code": "" if code in automatic else code, "name": names.get(code) or code, "saves": saves}
        for code, saves in savings.items()
    ]


def describe_coupons(bill: Bill) -> dict[str, Any]:
    later = {"note": _("Worked out at the checkout.")} if bill.rate is None else {}
    return {
        "coupons": [
            each | ({} if each["saves"] else later)
            for each in describe_savings(bill.savings, bill.offers)
            # Free shipping that nobody asked for is no news where shipping is free anyway.
            if each["saves"] or each["code"] or later
        ],
        "refused_coupons": [{"code": code, "reason": why} for code, why in bill.refusals.items()],
    }


def describe_gift_cards(shares: gift_cards.Shares) -> dict[str, Any]:
    cards = [
        {"ending": card.ending, "pays": amount, "left": card.balance - amount}
        | ({"problem": problem} if (problem := obstacle(card)) else {})
        for card, amount in shares
    ]
    return {"gift_cards": cards} if cards else {}


def describe_cart(shopper: Shopper) -> dict[str, Any]:
    cart = contents.read(shopper)
    bill = cart.bill()
    shares = gift_cards.shares(cart.gift_cards, bill)
    return describe_coupons(bill) | {
        "lines": describe_lines(cart.lines, bill),
        **describe_gift_cards(shares),
        **({"to_pay": bill.total - sum(amount for _card, amount in shares)} if shares else {}),
        "bill": bill,
        "hints": hints.for_cart(cart, bill),
        "fees": bill.fees,
        "count": sum(line.quantity for line in cart.lines),
        "subtotal": bill.subtotal,
        "discount": bill.discount,
        "total": bill.total,
        "currency": settings.SHOP_CURRENCY,
    }
