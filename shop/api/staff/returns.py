"""Deciding on returns, exchanges and withdrawals."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.orders.actions import ChosenUnitsSerializer, OrderActions, items_of
from shop.api.paging import PageQuery, page_of, paginate
from shop.api.staff import records
from shop.api.staff.orders import SHOWS_CHANGED_ORDER
from shop.core.serializers import Id
from shop.orders.changes import Change
from shop.refunds import decisions, settlement
from shop.refunds.models import Return
from shop.representations.order_detail import RETURN_ROWS
from shop.representations.orders import ReturnSerializer

OPEN = "open"
DECIDE = "refunds.decide_return"


class StaffReturnQuery(PageQuery):
    status = serializers.ChoiceField([OPEN, *Return.Status.values], required=False)
    order = Id(required=False)


class AnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(
        max_length=500, allow_blank=True, default="", help_text="Emailed to the customer."
    )


class RejectSerializer(serializers.Serializer):
    answer = serializers.CharField(max_length=500, help_text="Why. Emailed to the customer.")


class ArrivalSerializer(ChosenUnitsSerializer):
    restock = serializers.BooleanField(required=False, help_text="If not as the others.")


class ReceiveSerializer(AnswerSerializer):
    items = items_of(ArrivalSerializer, required=False, help_text="What came. Default: all.")
    restock = serializers.BooleanField(help_text="Whether the items can be sold again.")


def order_of_return(view: Endpoint, pk: int) -> int:
    return records.find(Return.objects.all(), pk).order_id


actions = OrderActions(
    "returns",
    "staff returns",
    order_of_return,
    ids_from="staff_returns_list",
    shows=SHOWS_CHANGED_ORDER,
)


@actions.add(
    "staff_returns_approve",
    "approve",
    "Approve return",
    AnswerSerializer,
    access=DECIDE,
    examples=[
        "accept return 4",
        "authorise the return they asked for",
        "tell them to send it back",
    ],
)
def approve(change: Change, data: dict[str, Any]) -> None:
    """Ask the customer to send the items back. No money moves yet."""
    decisions.approve(change, data["id"], data["answer"])


@actions.add(
    "staff_returns_reject",
    "reject",
    "Reject return",
    RejectSerializer,
    access=DECIDE,
    approve="Reject the return",
    examples=["turn down return 4, it was worn", "deny their request to send it back"],
)
def reject(change: Change, data: dict[str, Any]) -> None:
    """Refuse a return, with the reason."""
    decisions.reject(change, data["id"], data["answer"])


@actions.add(
    "staff_returns_receive",
    "receive",
    "Receive return",
    ReceiveSerializer,
    access=DECIDE,
    approve="Receive",
    examples=[
        "the returned parcel has come in",
        "book the return in and refund it",
        "it is back, but damaged",
    ],
)
def receive(change: Change, data: dict[str, Any]) -> None:
    """Record that some or all items are back. For staff who may pay out, this also refunds them
    or adds their replacements to the order."""
    arrivals = [decisions.Arrival(**item) for item in data.get("items", ())]
    decisions.receive(
        change, data["id"], restock=data["restock"], answer=data["answer"], arrivals=arrivals
    )


@actions.add(
    "staff_returns_settle",
    "settle",
    "Pay out a return",
    AnswerSerializer,
    access=settlement.PERMISSION,
    approve="Pay out",
    examples=["pay out the return that the warehouse booked in", "settle return 4"],
)
def settle(change: Change, data: dict[str, Any]) -> None:
    """Refund or replace the items of a return whose status is `arrived`."""
    decisions.settle(change, data["id"], data["answer"])


@actions.add(
    "staff_returns_close",
    "close",
    "Stop waiting for a return",
    AnswerSerializer,
    access=DECIDE,
    approve="Stop waiting",
    examples=["the rest of return 4 is never coming"],
)
def close(change: Change, data: dict[str, Any]) -> None:
    """Give up on the items of a return that have not come. They are not refunded."""
    decisions.cancel(change, data["id"], data["answer"])


class Returns(Endpoint):
    tag = "staff returns"

    @operation(
        "staff_returns_list",
        "Customers' returns",
        access="refunds.view_return",
        query=StaffReturnQuery,
        response=page_of(ReturnSerializer),
        examples=["which returns are waiting for a decision?"],
    )
    def get(self) -> dict[str, Any]:
        """All customers' returns, exchanges and withdrawals, newest first."""
        rows = Return.objects.prefetch_related(*RETURN_ROWS)
        if status := self.query.get("status"):
            rows = rows.filter(status__in=Return.OPEN if status == OPEN else [status])
        if order := self.query.get("order"):
            rows = rows.filter(order=order)
        return paginate(self, rows)


urlpatterns = [path("returns/", Returns.as_view()), *actions.urlpatterns]
