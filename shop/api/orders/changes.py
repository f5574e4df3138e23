"""What a customer can do to an order."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import Endpoint
from shop.api.orders.actions import ChosenUnitsSerializer, OrderActions, items_of
from shop.api.orders.checkout import WhereToSerializer
from shop.api.payments import RefundToSerializer, SettleWithSerializer
from shop.core.errors import Invalid, ShopError, SignInRequired
from shop.core.serializers import Id
from shop.orders import access, amendments, checkout, deliveries, funds
from shop.orders.changes import Change
from shop.payments.serializers import SAVED_METHODS, PayWithSerializer, source_of
from shop.payments.sources import Source
from shop.refunds import cancellations, requests


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=500, allow_blank=True, default="")


class CancelSerializer(ReasonSerializer, RefundToSerializer):
    pass


class ChangeAddressSerializer(WhereToSerializer, SettleWithSerializer):
    address = Id(required=False, help_text="A saved address.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "address" not in attrs and "new_address" not in attrs:
            raise Invalid("required", _("Give an address to deliver to."), field="new_address")
        return attrs


class SwapItemSerializer(ChosenUnitsSerializer):
    variant = Id(help_text="The variant wanted, of the same product.")


class SwapSerializer(SettleWithSerializer):
    items = items_of(SwapItemSerializer)


class PaySerializer(PayWithSerializer):
    save_card = serializers.BooleanField(required=False)


class BankAccountSerializer(serializers.Serializer):
    bank_account = serializers.CharField(max_length=200, help_text="Holder, and IBAN or numbers.")


class ReceiptSerializer(serializers.Serializer):
    parcel = Id(required=False, help_text="Default: all that are on their way.")


def own_order(view: Endpoint, pk: int) -> int:
    return access.find(view.shopper, pk).pk


def source(change: Change, data: dict[str, Any]) -> Source | None:
    """Only the order's own customer has a deposit and saved methods that it can use."""
    try:
        return source_of(change.order.customer, data)
    except SignInRequired:
        raise ShopError(
            "guest_order", _("A guest's order has no deposit or saved method. Choose another way.")
        ) from None


def refund_to(change: Change, data: dict[str, Any]) -> Source | None:
    """Where a refund is to go. A bank account that is given is kept for it."""
    if data.get("bank_account"):
        funds.set_refund_account(change, data["bank_account"])
    return source(change, data)


actions = OrderActions("orders", "orders", own_order, ids_from="orders_list")


@actions.add(
    "orders_cancel",
    "cancel",
    "Cancel order",
    CancelSerializer,
    approve="Cancel the order",
    examples=[
        "I ordered by mistake",
        "cancel it",
        "I no longer want what I ordered",
        "call the order off",
        "stop my order and give me my money back",
    ],
)
def cancel(change: Change, data: dict[str, Any]) -> None:
    """Cancel a whole order and refund it, before preparation starts. Only staff can cancel
    single items."""
    cancellations.cancel(change, data["reason"], refund_to(change, data))


@actions.add(
    "orders_change_address",
    "address",
    "Change an order's address",
    ChangeAddressSerializer,
    choices=SAVED_METHODS | {"address": "addresses_list"},
    examples=[
        "send my order somewhere else",
        "I gave the wrong delivery address",
        "redirect the parcel to my work",
    ],
)
def change_address(change: Change, data: dict[str, Any]) -> None:
    """Deliver an order to another address, before preparation starts."""
    address = checkout.delivery_address(
        change.order.customer, data.get("address"), data.get("new_address")
    )
    amendments.change_address(change, address, source(change, data))


@actions.add(
    "orders_swap",
    "swap",
    "Swap size or colour",
    SwapSerializer,
    choices=SAVED_METHODS,
    examples=[
        "I ordered the wrong size",
        "change the colour in the order I just placed",
        "make it the black one before it ships",
    ],
)
def swap(change: Change, data: dict[str, Any]) -> None:
    """Swap an order's items for other variants, before preparation starts."""
    swaps = [amendments.Swap(**item) for item in data["items"]]
    amendments.swap(change, swaps, source(change, data))


@actions.add(
    "orders_pay",
    "pay",
    "Pay for an order",
    PaySerializer,
    approve="Pay",
    choices=SAVED_METHODS,
    examples=[
        "my card was declined, try again",
        "finish paying for my unpaid order",
        "pay what I still owe",
    ],
)
def pay(change: Change, data: dict[str, Any]) -> None:
    """Pay what is still due on an order."""
    payer = source(change, data)
    assert payer
    funds.pay(change, payer)


@actions.add(
    "orders_change_payment",
    "change-payment",
    "Change payment method",
    PaySerializer,
    approve="Pay",
    choices=SAVED_METHODS,
    examples=["put that order on my other card", "use my balance for it instead"],
)
def change_payment(change: Change, data: dict[str, Any]) -> None:
    """Pay for an order another way and refund the first, before preparation starts."""
    payer = source(change, data)
    assert payer
    funds.change_method(change, payer)


@actions.add(
    "orders_give_bank_account",
    "bank-account",
    "Give a bank account",
    BankAccountSerializer,
    examples=["here is my IBAN", "wire it to this account number"],
)
def give_bank_account(change: Change, data: dict[str, Any]) -> None:
    """Give the bank account for an order's refund by transfer."""
    funds.set_refund_account(change, data["bank_account"])


@actions.add(
    "orders_confirm_receipt",
    "receipt",
    "Confirm receipt",
    ReceiptSerializer,
    examples=[
        "my parcel has arrived",
        "the courier has been, everything is here",
        "confirm that it was delivered",
        "I got it today",
    ],
)
def confirm_receipt(change: Change, data: dict[str, Any]) -> None:
    """Confirm that an order's parcels have arrived."""
    deliveries.confirm_receipt(change, data.get("parcel"))


@actions.add(
    "orders_withdraw",
    "withdraw",
    "Withdraw from order",
    CancelSerializer,
    approve="Confirm withdrawal",
    examples=["I changed my mind about the whole order", "use my cooling-off right"],
)
def withdraw(change: Change, data: dict[str, Any]) -> None:
    """Withdraw from a whole order that is too far along to cancel. Standard delivery is
    refunded too."""
    requests.withdraw(change, data["reason"], refund_to(change, data))
