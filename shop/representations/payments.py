"""Ways to pay, and payments as their payer sees them."""

from typing import Any

from rest_framework import serializers

from shop.accounts.models import User
from shop.core.serializers import Id, Money
from shop.deposits import services as deposits
from shop.payments import charges, sources, transfer
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Status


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
    instructions = serializers.SerializerMethodField(
        help_text="How to pay, or that it is under way."
    )
    in_doubt = serializers.BooleanField(help_text="It may be paid. The shop is checking.")
    clearing = serializers.BooleanField(source="is_clearing", help_text="It takes days.")
    refunds = RefundSerializer(many=True)
    refund_account = serializers.SerializerMethodField(
        help_text="`needed` or `given`, while a refund by bank transfer waits."
    )

    def get_instructions(self, payment: Payment) -> str:
        return transfer.instructions(payment) or charges.clearing_in_words(payment)

    def get_refund_account(self, payment: Payment) -> str:
        if not any(refund.awaits_transfer for refund in payment.refunds.all()):
            return ""
        return "given" if payment.refund_account else "needed"


def ways_to_pay(user: User | None) -> list[dict[str, Any]]:
    ways: list[dict[str, Any]] = [
        {"payment": sources.choice_of(gateway), "name": str(gateway.label)}
        | ({"balance": deposits.balance(user)} if user and gateway.kind == Kind.DEPOSIT else {})
        for gateway in sources.offered(user)
    ]
    saved = sources.usable_methods(user)
    return ways + [{"payment": sources.SAVED, "name": str(m), "saved_method": m.pk} for m in saved]
