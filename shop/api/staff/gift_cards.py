"""Gift cards. No operation gives a code: it is only ever in its email."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.api.staff import records
from shop.core import money
from shop.core.serializers import Id, Money
from shop.giftcards import reports, services
from shop.giftcards.models import MAX_MESSAGE, GiftCard, Move

CARD_IDS = {"id": "staff_gift_cards_list"}


class GiftCardQuery(PageQuery):
    q = records.text_filter("The code's last four characters, a recipient or an order's number.")


class GiftCardRowSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField(source="__str__")
    email = serializers.CharField()
    is_active = serializers.BooleanField()
    amount = Money(source="value")
    balance = Money()
    order = Id(allow_null=True, help_text="That bought it.")
    created = serializers.DateTimeField()


class GiftCardListSerializer(serializers.Serializer):
    owed = Money(help_text="On all cards.")
    results = GiftCardRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class GiftCardMoveSerializer(serializers.Serializer):
    created = serializers.DateTimeField()
    kind = serializers.ChoiceField(Move.Kind.values)
    note = serializers.CharField()
    amount = Money()
    balance = Money()


class GiftCardSerializer(GiftCardRowSerializer):
    note = serializers.CharField()
    moves = GiftCardMoveSerializer(many=True)


class NewGiftCardSerializer(serializers.Serializer):
    amount = Money()
    email = serializers.EmailField(max_length=254)
    name = serializers.CharField(max_length=100, required=False, allow_blank=True)
    message = serializers.CharField(max_length=MAX_MESSAGE, required=False, allow_blank=True)
    note = serializers.CharField(
        max_length=255, required=False, allow_blank=True, help_text="For staff."
    )

    def validate_amount(self, amount: int) -> int:
        if not amount:
            raise serializers.ValidationError(_("Give an amount above zero."))
        return amount


class SendGiftCardSerializer(serializers.Serializer):
    email = serializers.EmailField(
        max_length=254, required=False, help_text="Another address. The old codes then stop."
    )


class DisableGiftCardSerializer(serializers.Serializer):
    disabled = serializers.BooleanField(default=True, help_text="False enables it again.")


class GiftCards(Endpoint):
    tag = "gift cards"

    @operation(
        "staff_gift_cards_list",
        "Gift cards",
        access=services.VIEW,
        query=GiftCardQuery,
        response=GiftCardListSerializer,
        examples=["how much do we owe on gift cards?", "find the gift card ending 7KQ4"],
    )
    def get(self) -> dict[str, Any]:
        """Gift cards, newest first, and what is owed on them all."""
        cards = reports.search(GiftCard.objects.all(), self.query.get("q", ""))
        return paginate(self, cards) | {"owed": reports.liability().owed}


class OneGiftCard(Endpoint):
    tag = GiftCards.tag

    @operation(
        "staff_gift_cards_retrieve",
        "Show a gift card",
        access=services.VIEW,
        response=GiftCardSerializer,
        choices=CARD_IDS,
        examples=["where was that gift card spent?"],
    )
    def get(self, id: int) -> GiftCard:
        """A gift card and its ledger."""
        return records.find(GiftCard.objects.all(), id)


class GiftCardChange(PreviewedEndpoint):
    tag = GiftCards.tag
    queryset = GiftCard.objects.all()


class Issue(GiftCardChange):
    @operation(
        "staff_gift_cards_issue",
        "Issue a gift card",
        access=services.ISSUE,
        body=NewGiftCardSerializer,
        response=GiftCardRowSerializer,
        status=201,
        approve="Issue and send",
        examples=["send a 25 gift card to the competition winner", "create a gift certificate"],
    )
    def post(self) -> tuple[GiftCard, Preview]:
        """Give someone a new gift card, by email."""
        terms = dict(self.data)
        card = services.issue(GiftCard(value=terms.pop("amount"), **terms), self.user)
        names = {"amount": money.display(card.value), "email": card.email}
        steps = [_("Email a gift card of %(amount)s to %(email)s.") % names]
        return card, Preview(steps + [_("Message: %s") % card.message] * bool(card.message))


class Send(GiftCardChange):
    @operation(
        "staff_gift_cards_send",
        "Send a gift card again",
        access=services.MANAGE,
        body=SendGiftCardSerializer,
        response=GiftCardRowSerializer,
        approve="Send",
        choices=CARD_IDS,
        examples=["resend her gift card", "the gift card went to the wrong address"],
    )
    def post(self, id: int) -> tuple[GiftCard, Preview]:
        """Email a gift card again, with a new code."""
        card = services.send_again(id, self.user, self.data.get("email", ""))
        names = {"card": card, "balance": money.display(card.balance), "email": card.email}
        return card, Preview([_("%(card)s, with %(balance)s on it, goes to %(email)s.") % names])


class Disable(GiftCardChange):
    @operation(
        "staff_gift_cards_disable",
        "Disable a gift card",
        access=services.MANAGE,
        body=DisableGiftCardSerializer,
        response=GiftCardRowSerializer,
        choices=CARD_IDS,
        examples=["block that stolen gift card", "turn the gift card back on"],
    )
    def post(self, id: int) -> tuple[GiftCard, Preview]:
        """Stop a gift card from being spent, or allow it again."""
        status = GiftCard.Status.DISABLED if self.data["disabled"] else GiftCard.Status.ACTIVE
        card = services.set_status(id, status, self.user)
        step = _("%s can be spent again.") if card.is_active else _("%s can no longer be spent.")
        return card, Preview([step % card])


urlpatterns = [
    path("gift-cards/", GiftCards.as_view()),
    *Issue.routes("gift-cards/issue/"),
    path("gift-cards/<int:id>/", OneGiftCard.as_view()),
    *Send.routes("gift-cards/<int:id>/send/"),
    *Disable.routes("gift-cards/<int:id>/disable/"),
]
