"""Customers' accounts."""

from typing import Any

from django.db.models import Count, Sum
from django.urls import path
from rest_framework import serializers

from shop.accounts import authority
from shop.accounts.models import User
from shop.api.account import AddressSerializer
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.core import text_search
from shop.core.serializers import Id, Money

CUSTOMER_IDS = {"id": "staff_customers_list"}


class CustomerQuery(PageQuery):
    q = records.text_filter("Part of the email or the name.")


class CustomerRowSerializer(serializers.Serializer):
    id = Id()
    email = serializers.CharField()
    name = serializers.CharField()
    is_active = serializers.BooleanField()
    date_joined = serializers.DateTimeField()


class CustomerSerializer(CustomerRowSerializer):
    orders = serializers.IntegerField(source="order_count")
    spent = Money(help_text="Paid, less refunds.")
    addresses = AddressSerializer(many=True)


class CustomerChangeSerializer(records.RecordSerializer):
    class Meta:
        model = User
        fields = ["name", "is_active"]
        extra_kwargs = {"is_active": {"help_text": "False blocks the account."}}


def customer(pk: int) -> User:
    figures = {"order_count": Count("orders"), "spent": Sum("orders__held", default=0)}
    return records.find(User.objects.annotate(**figures), pk)


class Customers(Endpoint):
    tag = "customers"

    @operation(
        "staff_customers_list",
        "Find customers",
        access="accounts.view_user",
        query=CustomerQuery,
        response=CustomerRowSerializer(many=True),
        examples=[
            "find the customer called Sam",
            "who signed up lately?",
            "search accounts by email",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Accounts, newest first."""
        text = self.query.get("q", "")
        # A whole email names one account, though others may have it as a part.
        found = User.objects.filter(email=text.lower())
        if not found.exists():
            found = User.objects.filter(text_search.having(text_search.words_of(text), User))
        return paginate(self, found.order_by("-pk"))


class OneCustomer(Endpoint):
    tag = "customers"

    @operation(
        "staff_customers_retrieve",
        "Show customer",
        access="accounts.view_user",
        response=CustomerSerializer,
        choices=CUSTOMER_IDS,
        examples=["how much has this customer spent with us?"],
    )
    def get(self, id: int) -> User:
        """A customer's addresses, number of orders and spending."""
        return customer(id)

    @operation(
        "staff_customers_update",
        "Change customer",
        access="accounts.change_user",
        body=CustomerChangeSerializer,
        response=CustomerSerializer,
        choices=CUSTOMER_IDS,
        examples=[
            "block this customer's account",
            "let them sign in again",
            "correct the customer's name",
        ],
    )
    def patch(self, id: int) -> User:
        """Correct a customer's name, or block or unblock their account."""

        def change() -> None:
            account = records.locked(User, id)
            authority.require(self.user, account)
            records.store(account, self.data)

        self.write(change)
        return customer(id)


urlpatterns = [
    path("customers/", Customers.as_view()),
    path("customers/<int:id>/", OneCustomer.as_view()),
]
