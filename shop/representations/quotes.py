"""What a cart would cost at the checkout."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.accounts.serializers import PostalSerializer
from shop.core.models import Shop
from shop.core.serializers import Money
from shop.giftcards.models import MAX_MESSAGE
from shop.orders.checkout import Quote
from shop.payments import cash
from shop.payments.gateways import Kind
from shop.pricing.policies import Place
from shop.pricing.tax import rules
from shop.representations.cart import (
    CartLineSerializer,
    FeeSerializer,
    PayingCardSerializer,
    SavingSerializer,
    describe_coupons,
    describe_gift_cards,
    describe_lines,
)
from shop.representations.shipping import (
    DeliverySerializer,
    ShippingOptionSerializer,
    describe_rate,
)
from shop.representations.taxes import TaxedSerializer


class RecipientSerializer(serializers.Serializer):
    email = serializers.EmailField(max_length=254, required=False, allow_blank=True)
    name = serializers.CharField(max_length=100, required=False, allow_blank=True)
    message = serializers.CharField(max_length=MAX_MESSAGE, required=False, allow_blank=True)


class QuoteSerializer(TaxedSerializer):
    lines = CartLineSerializer(many=True)
    fees = FeeSerializer(many=True, help_text="They count in the subtotal.")
    email = serializers.CharField()
    address = PostalSerializer()
    billing_address = PostalSerializer(allow_null=True)
    shipping_method = serializers.CharField()
    delivery = DeliverySerializer()
    shipping_options = ShippingOptionSerializer(many=True)
    coupons = SavingSerializer(many=True)
    subtotal = Money()
    discount = Money()
    shipping = Money()
    tax = Money()
    tax_note = serializers.CharField()
    includes_tax = serializers.BooleanField()
    total = Money()
    currency = serializers.CharField()
    gift_to = RecipientSerializer(required=False)
    gift_cards = PayingCardSerializer(many=True, required=False)
    from_deposit = Money()
    to_pay = Money(help_text="What gift cards and the deposit leave.")
    pay_with = serializers.CharField(help_text="What pays that.")


def describe_quote(quote: Quote) -> dict[str, Any]:
    bill = quote.bill
    amounts = ("fees", "subtotal", "discount", "shipping", "tax", "includes_tax", "total")
    return {
        **{name: getattr(bill, name) for name in amounts},
        **{name: getattr(bill, name) for name in ("levies", "tax_relief", "tax_deducted")},
        **describe_coupons(bill),
        "lines": describe_lines(quote.cart.lines, bill),
        "tax_note": _tax_note(quote),
        "email": quote.email,
        "address": quote.address,
        "billing_address": quote.billing_address,
        "shipping_method": bill.rate and bill.rate.name,
        "delivery": bill.rate and describe_rate(bill.rate),
        "shipping_options": [describe_rate(each) for each in bill.rates],
        "currency": settings.SHOP_CURRENCY,
        **describe_gift_cards(quote.gift_cards),
        **({"gift_to": quote.gift_to} if quote.gift_to else {}),
        "from_deposit": quote.from_deposit,
        "to_pay": quote.to_pay,
        "pay_with": _pay_with(quote),
    }


def _pay_with(quote: Quote) -> str:
    if quote.source and quote.source.gateway.kind == Kind.CASH_ON_DELIVERY:
        return cash.label(is_pickup=bool(quote.bill.rate and quote.bill.rate.pickup))
    return quote.source.label if quote.source else ""


def _tax_note(quote: Quote) -> str:
    """Why a business that gave its VAT number is charged VAT."""
    bill, number = quote.bill, quote.billed_to.vat_number
    if not (number and bill.tax):
        return ""
    to = Place.of((bill.rate and bill.rate.pickup) or quote.address)
    if not rules.could_be_reverse_charged(to, number, Shop.current()):
        return ""
    return _(
        "We charge VAT until we have checked your VAT number. To buy without it, save the number "
        "with an address in your account, and ask us to check it before you order."
    )
