"""A gift card, for whoever has its code. To pay with one, see `cart_apply_coupons`."""

from typing import Any

from django.conf import settings
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.deposit import EntrySerializer
from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.core import money
from shop.core.serializers import Money
from shop.deposits.models import Entry
from shop.giftcards import services


class GiftCodeSerializer(serializers.Serializer):
    code = serializers.CharField(max_length=60, label="Gift card code")


class GiftBalanceSerializer(serializers.Serializer):
    ending = serializers.CharField()
    balance = Money()
    currency = serializers.CharField()
    problem = serializers.CharField(help_text="Why it cannot be spent, if so.")


class Balance(Endpoint):
    tag = "deposit"

    @operation(
        "gift_cards_balance",
        "Gift card balance",
        access=ANYONE,
        body=GiftCodeSerializer,
        response=GiftBalanceSerializer,
        effect="read",
        card="gift_card",
        secret=["code"],
        examples=["how much is left on my gift card?", "gift card balance"],
    )
    def post(self) -> dict[str, Any]:
        """What is left on a gift card, by its code."""
        card = services.find(self.shopper, self.data["code"]).card
        return {
            "ending": card.ending,
            "balance": card.balance,
            "currency": settings.SHOP_CURRENCY,
            "problem": services.obstacle(card),
        }


class Redeem(PreviewedEndpoint):
    tag = Balance.tag
    queryset = Entry.objects.all()

    @operation(
        "gift_cards_redeem",
        "Add a gift card to the deposit",
        body=GiftCodeSerializer,
        response=EntrySerializer,
        approve="Add to my deposit",
        secret=["code"],
        examples=["redeem my gift card", "put this gift card on my account"],
    )
    def post(self) -> tuple[Entry, Preview]:
        """Move all of a gift card's balance into the deposit."""
        entry = services.redeem(self.user, self.data["code"])
        names = {"amount": money.display(entry.amount), "card": entry.note}
        return entry, Preview(
            [
                _("Move %(amount)s to your deposit, from: %(card)s.") % names,
                _("It will hold %s.") % money.display(entry.balance),
            ]
        )


urlpatterns = [path("gift-cards/balance/", Balance.as_view()), *Redeem.routes("gift-cards/redeem/")]
