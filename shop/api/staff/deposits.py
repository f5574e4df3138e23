"""Customers' deposits."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.accounts.models import User
from shop.api.deposit import EntrySerializer, StatementSerializer, statement
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.api.staff import records
from shop.api.staff.customers import CUSTOMER_IDS
from shop.core import money
from shop.core.serializers import Money
from shop.deposits import services as deposits
from shop.deposits.models import Entry


class AdjustmentSerializer(serializers.Serializer):
    amount = Money(signed=True, help_text="Below zero takes money out.")
    reason = serializers.CharField(max_length=255, help_text="The customer sees it.")


class Deposit(Endpoint):
    tag = "customers"

    @operation(
        "staff_deposits_retrieve",
        "Show a customer's deposit",
        access="deposits.view_deposit",
        query=PageQuery,
        response=StatementSerializer,
        choices=CUSTOMER_IDS,
        examples=["how much store credit does this customer have?"],
    )
    def get(self, id: int) -> dict[str, Any]:
        """The balance and statement of a deposit, by the customer's id."""
        return statement(self, records.find(User.objects.all(), id))


class AdjustDeposit(PreviewedEndpoint):
    tag = Deposit.tag
    queryset = Entry.objects.all()

    @operation(
        "staff_deposits_adjust",
        "Adjust deposit",
        access="deposits.adjust_deposit",
        body=AdjustmentSerializer,
        response=EntrySerializer,
        approve="Adjust the deposit",
        choices=CUSTOMER_IDS,
        examples=[
            "give this customer 20 in store credit",
            "take back the credit I gave",
            "top up their wallet",
        ],
    )
    def post(self, id: int) -> tuple[Entry, Preview]:
        """Add to a customer's deposit or take from it, by the customer's id."""
        user = records.find(User.objects.all(), id)
        entry = deposits.adjust(user, self.data["amount"], self.data["reason"], self.user)
        step = _("Add %(amount)s to the deposit of %(email)s.")
        if entry.amount < 0:
            step = _("Take %(amount)s from the deposit of %(email)s.")
        return entry, Preview(
            [
                step % {"amount": money.display(abs(entry.amount)), "email": user.email},
                _("It will hold %s.") % money.display(entry.balance),
                _("Reason: %s") % entry.note,
            ]
        )


urlpatterns = [
    path("customers/<int:id>/deposit/", Deposit.as_view()),
    *AdjustDeposit.routes("customers/<int:id>/deposit/adjust/"),
]
