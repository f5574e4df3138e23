"""Ways to pay, and payments as their payer sees them."""

from collections.abc import Mapping
from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.accounts.models import User
from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.fields import Id, Money
from shop.api.paging import page_of, whole
from shop.deposits import services as deposits
from shop.payments import sources, transfer
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status
from shop.payments.sources import Source


class PayWithSerializer(serializers.Serializer):
    payment = serializers.ChoiceField(
        sources.CHOICES,
        help_text="`deposit`: prepaid or gift balance. `card`: gives a link to pay.",
    )
    saved_method = Id(required=False, help_text="With `saved`: its id.")


class SettleWithSerializer(PayWithSerializer):
    payment = serializers.ChoiceField(
        sources.CHOICES,
        required=False,
        help_text="Pays or receives any difference. Default: as the order was paid.",
    )


class RefundToSerializer(serializers.Serializer):
    refund_to = serializers.ChoiceField(["original", Kind.DEPOSIT.value], default="original")
    bank_account = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="If it was paid by transfer."
    )


class RefundSerializer(serializers.Serializer):
    id = Id()
    to = serializers.CharField(source="label")
    amount = Money()
    status = serializers.ChoiceField(Status.values)


class PaymentSerializer(serializers.Serializer):
    id = Id()
    method = serializers.CharField(source="label")
    saved_method = Id(source="method_id", allow_null=True)
    amount = Money()
    status = serializers.ChoiceField(Status.values)
    failure = serializers.CharField()
    pay_url = serializers.CharField(source="action_url", help_text="Where to finish paying.")
    instructions = serializers.SerializerMethodField(help_text="How to make a bank transfer.")
    in_doubt = serializers.BooleanField(help_text="It may be paid. The shop is checking.")
    refunds = RefundSerializer(many=True)
    refund_account = serializers.SerializerMethodField(
        help_text="`needed` or `given`, while a refund by bank transfer waits."
    )

    def get_instructions(self, payment: Payment) -> str:
        return transfer.instructions(payment)

    def get_refund_account(self, payment: Payment) -> str:
        if not any(refund.awaits_transfer for refund in payment.refunds.all()):
            return ""
        return "given" if payment.refund_account else "needed"


class WayToPaySerializer(serializers.Serializer):
    payment = serializers.ChoiceField(sources.CHOICES)
    name = serializers.CharField()
    saved_method = Id(required=False)
    balance = Money(required=False)


class SavedMethodSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField(source="label")


#: Tells a form where to find the choices for `saved_method`.
SAVED_METHODS = {"saved_method": "saved_methods_list"}


def source_of(user: User | None, data: Mapping[str, Any]) -> Source | None:
    """The source that a body names, through any of the serializers above."""
    if data.get("refund_to") == Kind.DEPOSIT:
        return sources.choose(user, Kind.DEPOSIT)
    if "payment" in data or "saved_method" in data:
        choice = data.get("payment", sources.SAVED)
        save = data.get("save_card", False)
        return sources.choose(user, choice, data.get("saved_method"), save=save)
    return None


def ways_to_pay(user: User | None) -> list[dict[str, Any]]:
    ways: list[dict[str, Any]] = [
        {"payment": gateway.kind, "name": gateway.label}
        | ({"balance": deposits.balance(user)} if user and gateway.kind == Kind.DEPOSIT else {})
        for gateway in sources.offered(user)
    ]
    saved = sources.saved_methods(user) if user else []
    return ways + [{"payment": sources.SAVED, "name": str(m), "saved_method": m.pk} for m in saved]


class Ways(Endpoint):
    tag = "payments"

    @operation(
        "payment_options_list",
        "Ways to pay",
        access=ANYONE,
        response=page_of(WayToPaySerializer),
        examples=["how can I pay?", "do you take cards?", "can I pay by bank transfer"],
    )
    def get(self) -> dict[str, Any]:
        """Every way that this shopper can pay, with saved methods and the deposit's balance."""
        return whole(ways_to_pay(self.shopper.user))


class SavedMethods(Endpoint):
    tag = "payments"

    @operation(
        "saved_methods_list",
        "Saved payment methods",
        response=page_of(SavedMethodSerializer),
        examples=["which cards do you have on file?"],
    )
    def get(self) -> dict[str, Any]:
        """The customer's saved cards and wallets. One is saved by paying with save_card."""
        return whole(sources.saved_methods(self.user))


class SavedMethod(Endpoint):
    tag = "payments"

    @operation(
        "saved_methods_delete",
        "Remove saved payment method",
        choices={"id": "saved_methods_list"},
        examples=["forget my card", "delete my old Visa"],
    )
    def delete(self, id: int) -> None:
        """Remove a saved card or wallet."""
        self.write(lambda: sources.remove_saved_method(self.user, id))


urlpatterns = [
    path("payment-options/", Ways.as_view()),
    path("saved-methods/", SavedMethods.as_view()),
    path("saved-methods/<int:id>/", SavedMethod.as_view()),
]
