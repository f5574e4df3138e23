"""Returns and exchanges, as a customer asks for them."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.orders.actions import ChosenUnitsSerializer, OrderActions, items_of, quantities
from shop.api.orders.changes import (
    CancelSerializer,
    ReasonSerializer,
    SwapSerializer,
    own_order,
    refund_to,
    source,
)
from shop.api.paging import PageQuery, page_of, paginate
from shop.core.errors import NotFound
from shop.orders import access
from shop.orders.amendments import Swap
from shop.orders.changes import Change
from shop.payments.serializers import SAVED_METHODS
from shop.refunds import decisions, requests
from shop.refunds.models import Return
from shop.representations.order_detail import RETURN_ROWS
from shop.representations.orders import ReturnSerializer


class ReturnItemsSerializer(CancelSerializer):
    items = items_of(ChosenUnitsSerializer)


class ExchangeSerializer(SwapSerializer, ReasonSerializer):
    pass


def order_of_own_return(view: Endpoint, pk: int) -> int:
    if found := Return.objects.filter(pk=pk, order__in=access.within_reach(view.shopper)).first():
        return found.order_id
    raise NotFound(_("You have no such return. Check its id."))


on_orders = OrderActions("orders", "returns", own_order, ids_from="orders_list")
on_returns = OrderActions("returns", "returns", order_of_own_return, ids_from="returns_list")


@on_orders.add(
    "orders_return",
    "return",
    "Return items",
    ReturnItemsSerializer,
    approve="Request the return",
    examples=[
        "I want a refund for the mug",
        "it is faulty, I want my money back",
        "it arrived broken",
        "cancel something that I already received",
        "send this back",
    ],
)
def request_return(change: Change, data: dict[str, Any]) -> None:
    """Return delivered items of an order. They are refunded once the shop has them back."""
    requests.request_return(
        change, quantities(data["items"]), data["reason"], refund_to(change, data)
    )


@on_orders.add(
    "orders_exchange",
    "exchange",
    "Exchange items",
    ExchangeSerializer,
    approve="Request the exchange",
    choices=SAVED_METHODS,
    examples=[
        "it doesn't fit, send me a bigger one",
        "what came is too small, swap it for another size",
        "replace the faulty one I received",
    ],
)
def request_exchange(change: Change, data: dict[str, Any]) -> None:
    """Exchange delivered items of an order for variants of the same products."""
    swaps = [Swap(**item) for item in data["items"]]
    requests.request_exchange(change, swaps, data["reason"], source(change, data))


@on_returns.add(
    "returns_cancel",
    "cancel",
    "Cancel a return",
    examples=["I'll keep it after all", "I no longer want to send it back"],
)
def cancel(change: Change, data: dict[str, Any]) -> None:
    """Call off a return, exchange or withdrawal that is still open."""
    decisions.cancel(change, data["id"])


class Returns(Endpoint):
    tag = "returns"

    @operation(
        "returns_list",
        "My returns",
        access=ANYONE,
        query=PageQuery,
        response=page_of(ReturnSerializer),
        card="returns",
        examples=[
            "where is my refund?",
            "did you get the things I sent back",
            "was my return approved",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The shopper's returns, exchanges and withdrawals, newest first."""
        own = Return.objects.filter(order__in=access.orders_of(self.shopper))
        return paginate(self, own.prefetch_related(*RETURN_ROWS))


urlpatterns = [path("returns/", Returns.as_view()), *on_orders.urlpatterns, *on_returns.urlpatterns]
