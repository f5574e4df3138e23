"""Customers: accounts, and guests."""

from collections.abc import Sequence
from typing import Any, cast

from django.urls import path
from rest_framework import serializers

from shop.accounts import authority
from shop.accounts.models import User
from shop.api.account import AddressSerializer
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.core.serializers import Id, Money
from shop.orders import customers

CUSTOMER_IDS = {"id": "staff_customers_list"}


class CustomerQuery(PageQuery):
    q = records.text_filter("Part of the email or the name.")
    kind = serializers.ChoiceField([customers.ACCOUNT, customers.GUEST], required=False)


class CustomerRowSerializer(serializers.Serializer):
    id = Id(allow_null=True, help_text="Null for a guest, whose orders are found by email.")
    email = serializers.CharField()
    name = serializers.CharField()
    is_active = serializers.BooleanField()
    date_joined = serializers.DateTimeField()
    orders = serializers.IntegerField()
    spent = Money(help_text="Paid, less refunds.")
    last_order = Id(allow_null=True)


class CustomerSerializer(CustomerRowSerializer):
    id = Id()
    addresses = AddressSerializer(many=True)


class CustomerChangeSerializer(records.RecordSerializer):
    class Meta:
        model = User
        fields = ["name", "is_active"]
        extra_kwargs = {"is_active": {"help_text": "False blocks the account."}}


def customer(pk: int) -> dict[str, Any]:
    account = records.find(User.objects.all(), pk)
    return vars(customers.of_account(account)) | {"addresses": account.addresses.all()}


class Customers(Endpoint):
    tag = "customers"

    @operation(
        "staff_customers_list",
        "Find customers",
        card="staff_customers",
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
        """Accounts and guests, newest first, with what each has spent."""
        found = customers.Listing(self.query.get("q", ""), self.query.get("kind", ""))
        return paginate(self, cast(Sequence[Any], found))


class OneCustomer(Endpoint):
    tag = "customers"

    @operation(
        "staff_customers_retrieve",
        "Show customer",
        card="staff_customer",
        access="accounts.view_user",
        response=CustomerSerializer,
        choices=CUSTOMER_IDS,
        examples=["how much has this customer spent with us?"],
    )
    def get(self, id: int) -> dict[str, Any]:
        """A customer's addresses, number of orders and spending."""
        return customer(id)

    @operation(
        "staff_customers_update",
        "Change customer",
        card="staff_customer",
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
    def patch(self, id: int) -> dict[str, Any]:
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
