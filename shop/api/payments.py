"""The ways to pay, and saved methods."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import whole
from shop.core.serializers import Id, Money
from shop.payments import sources
from shop.payments.serializers import PaymentChoice
from shop.representations.payments import ways_to_pay


class WayToPaySerializer(serializers.Serializer):
    payment = PaymentChoice()
    name = serializers.CharField()
    saved_method = Id(required=False)
    balance = Money(required=False)


class SavedMethodSerializer(serializers.Serializer):
    id = Id()
    name = serializers.CharField(source="label")


class Ways(Endpoint):
    tag = "payments"

    @operation(
        "payment_options_list",
        "Ways to pay",
        access=ANYONE,
        response=WayToPaySerializer(many=True),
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
        response=SavedMethodSerializer(many=True),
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
