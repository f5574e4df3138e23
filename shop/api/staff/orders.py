"""Any customer's orders: finding, sending, changing and refunding them."""

from dataclasses import fields
from typing import Any

from django.db.models import QuerySet
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.accounts.serializers import PostalSerializer
from shop.api.endpoints import Endpoint, operation
from shop.api.orders import changes
from shop.api.orders.actions import ChosenUnitsSerializer, OrderActions, items_of, quantities
from shop.api.paging import PageQuery, page_of, paginate
from shop.api.staff import records
from shop.core.serializers import Id, Money
from shop.orders import deliveries, search
from shop.orders.changes import Change
from shop.orders.models import Document, Event, Order, Parcel
from shop.refunds import cancellations
from shop.representations.order_detail import OrderDetail, last_change
from shop.representations.orders import (
    DocumentSerializer,
    EventSerializer,
    OrderSerializer,
    outcome_field,
)

TO_SHIP = "to_ship"
TRACKING = [field.name for field in fields(deliveries.Tracking)]


class StaffEventSerializer(EventSerializer):
    who = serializers.CharField(source="by", allow_null=True, help_text="Their account's email.")


class StaffDocumentSerializer(DocumentSerializer):
    url = serializers.SerializerMethodField()  # type: ignore[assignment]

    def get_url(self, document: Document) -> str:
        page = reverse("admin:orders_order_print", args=[document.order_id])
        return f"{page}?document={document.pk}"


class StaffOrderRowSerializer(serializers.Serializer):
    id = Id()
    status = serializers.ChoiceField(Order.Status.values)
    outcome = outcome_field()
    created = serializers.DateTimeField()
    name = serializers.CharField()
    email = serializers.CharField()
    total = Money()
    due = Money(help_text="Still to pay.")


class StaffOrderSerializer(OrderSerializer):
    url = serializers.SerializerMethodField()  # type: ignore[assignment]
    customer = Id(source="customer_id", allow_null=True, help_text="Null for a guest.")
    last_change = serializers.SerializerMethodField()  # type: ignore[assignment]
    metadata = serializers.DictField(help_text="What the shop's own apps keep with it.")
    can = None  # type: ignore[assignment]
    documents = StaffDocumentSerializer(many=True)
    history = serializers.SerializerMethodField()  # type: ignore[assignment]

    def get_last_change(self, order: OrderDetail) -> list[str]:
        return last_change(list(order.order.history.all()))

    def get_url(self, order: OrderDetail) -> str:
        return reverse("admin:orders_order_change", args=[order.pk])

    @extend_schema_field(StaffEventSerializer(many=True))
    def get_history(self, order: OrderDetail) -> Any:
        events: QuerySet[Event] = order.order.history.select_related("by")
        return StaffEventSerializer(events, many=True).data


class StaffOrderQuery(PageQuery):
    q = records.text_filter("A number, email, name or tracking number.")
    status = serializers.ChoiceField([TO_SHIP, *Order.Status.values], required=False)
    outcome = serializers.ChoiceField(Order.Outcome.values, required=False)
    customer = Id(required=False)


class TrackingSerializer(records.RecordSerializer):
    class Meta:
        model = Parcel
        fields = TRACKING

    def validate_tracking_url(self, url: str) -> str:
        return str(Parcel._meta.get_field("tracking_url").clean(url, None))


class ShipSerializer(TrackingSerializer):
    items = items_of(ChosenUnitsSerializer, required=False, help_text="Default: all that is left.")

    class Meta(TrackingSerializer.Meta):
        fields = [*TRACKING, "items"]


class CorrectTrackingSerializer(TrackingSerializer):
    parcel = Id(help_text="The id of one of the order's parcels.")

    class Meta(TrackingSerializer.Meta):
        fields = ["parcel", *TRACKING]


class TrackSerializer(serializers.Serializer):
    parcel = Id(help_text="The id of one of the order's parcels.")
    status = serializers.ChoiceField(Parcel.Status.values)
    note = serializers.CharField(
        max_length=255, allow_blank=True, default="", help_text="Emailed to the customer."
    )


class StaffCancelSerializer(changes.CancelSerializer):
    reason = serializers.CharField(
        max_length=500, allow_blank=True, default="", help_text="Emailed to the customer."
    )


class RefundedUnitsSerializer(ChosenUnitsSerializer):
    shipped = serializers.BooleanField(
        required=False, help_text="Whether these units have shipped. Needed if only some have."
    )


class CreditSerializer(StaffCancelSerializer):
    items = items_of(RefundedUnitsSerializer, required=False)
    delivery = serializers.BooleanField(default=False, help_text="Refund the shipping charge.")
    amount = Money(required=False, help_text="On top of any items and shipping.")
    amount_for = Id(
        required=False, help_text="The line that the amount is for. Its return gives only the rest."
    )
    restock = serializers.BooleanField(
        required=False, help_text="Put the items back in stock. Default: those not shipped."
    )


class StaffAddressSerializer(serializers.Serializer):
    new_address = PostalSerializer()


class StaffSwapSerializer(serializers.Serializer):
    items = items_of(changes.SwapItemSerializer)


SHOWS_STAFF_ORDER: dict[str, Any] = {"response": StaffOrderSerializer}
#: After a change, `last_change` says all that a model needs of the history.
SHOWS_CHANGED_ORDER: dict[str, Any] = SHOWS_STAFF_ORDER | {"omit": ["history"]}


def any_order(view: Endpoint, pk: int) -> int:
    return pk


def _tracking(data: dict[str, Any]) -> dict[str, str]:
    return {name: data[name] for name in TRACKING if name in data}


actions = OrderActions(
    "orders", "staff orders", any_order, ids_from="staff_orders_list", shows=SHOWS_CHANGED_ORDER
)


@actions.add(
    "staff_orders_prepare",
    "prepare",
    "Start preparing",
    access="orders.fulfil_order",
    examples=[
        "start packing order 12",
        "the warehouse is working on it",
        "I am picking this order now",
    ],
)
def prepare(change: Change, data: dict[str, Any]) -> None:
    """Mark a paid order as being prepared, after which its customer cannot change it."""
    deliveries.prepare(change)


@actions.add(
    "staff_orders_ship",
    "ship",
    "Ship order",
    ShipSerializer,
    access="orders.fulfil_order",
    approve="Ship",
    examples=["ship order 1042 with this tracking number", "it went out with DHL today"],
)
def ship(change: Change, data: dict[str, Any]) -> None:
    """Send a parcel with some or all of an order's items, and email the customer."""
    deliveries.ship(
        change, deliveries.Tracking(**_tracking(data)), quantities(data.get("items", ()))
    )


@actions.add(
    "staff_orders_correct_tracking",
    "tracking",
    "Correct tracking",
    CorrectTrackingSerializer,
    access="orders.fulfil_order",
    examples=["I mistyped the tracking number"],
)
def correct_tracking(change: Change, data: dict[str, Any]) -> None:
    """Correct a parcel's carrier, tracking number or link. What is left out stays."""
    deliveries.correct_tracking(change, data["parcel"], **_tracking(data))


@actions.add(
    "staff_orders_track",
    "track",
    "Update a parcel",
    TrackSerializer,
    access="orders.fulfil_order",
    examples=[
        "mark the parcel as delivered",
        "it is out for delivery now",
        "the carrier says it is delayed",
    ],
)
def track(change: Change, data: dict[str, Any]) -> None:
    """Add news to the timeline of an order's parcel, and email the customer."""
    deliveries.track(change, data["parcel"], Parcel.Status(data["status"]), data["note"])


@actions.add(
    "staff_orders_cancel",
    "cancel",
    "Cancel a customer's order",
    StaffCancelSerializer,
    access="orders.refund_order",
    approve="Cancel the order",
    examples=["cancel order 12, we cannot supply it", "the buyer wants to back out of order 12"],
)
def cancel(change: Change, data: dict[str, Any]) -> None:
    """Cancel and refund any order of which nothing has shipped."""
    changes.cancel(change, data)


@actions.add(
    "staff_orders_refund",
    "refund",
    "Refund",
    CreditSerializer,
    access="orders.refund_order",
    approve="Refund",
    examples=[
        "give them 10 back as goodwill",
        "refund the shipping on order 12",
        "reimburse them for the damaged item",
    ],
)
def refund(change: Change, data: dict[str, Any]) -> None:
    """Refund an order's items, its shipping or an amount, with no return. Unshipped items that
    are refunded never ship."""
    items = data.get("items", ())
    shipped = quantities(item for item in items if item.get("shipped"))
    unsaid = {item["line"] for item in items if "shipped" not in item}
    credit = cancellations.Credit(
        lines=quantities(items),
        shipped={pk: shipped[pk] for pk in quantities(items).keys() - unsaid},
        delivery=data["delivery"],
        amount=data.get("amount", 0),
        amount_for=data.get("amount_for"),
        restock=data.get("restock"),
        reason=data["reason"],
    )
    cancellations.refund(change, credit, changes.refund_to(change, data))


@actions.add(
    "staff_orders_change_address",
    "address",
    "Redirect a customer's order",
    StaffAddressSerializer,
    access="orders.change_order",
    examples=["the customer phoned with a new address for order 12"],
)
def change_address(change: Change, data: dict[str, Any]) -> None:
    """Deliver any order elsewhere, before preparation starts."""
    changes.change_address(change, data)


@actions.add(
    "staff_orders_swap",
    "swap",
    "Swap a customer's items",
    StaffSwapSerializer,
    access="orders.change_order",
    examples=["the customer wants size L on order 12"],
)
def swap(change: Change, data: dict[str, Any]) -> None:
    """Swap any order's items for other variants, before preparation starts. A difference is
    settled as the order was paid."""
    changes.swap(change, data)


class Orders(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_orders_list",
        "Find orders",
        access="orders.view_order",
        query=StaffOrderQuery,
        response=page_of(StaffOrderRowSerializer),
        examples=["which orders need shipping?", "latest orders", "orders from sam@example.com"],
    )
    def get(self) -> dict[str, Any]:
        """All customers' orders, newest first."""
        orders = search.matching(Order.objects.all(), self.query.get("q", ""))
        if status := self.query.get("status"):
            orders = search.to_ship(orders) if status == TO_SHIP else orders.filter(status=status)
        if outcome := self.query.get("outcome"):
            orders = orders.filter(outcome=outcome)
        if customer := self.query.get("customer"):
            orders = orders.filter(customer=customer)
        return paginate(self, orders)


class OneOrder(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_orders_retrieve",
        "Show a customer's order",
        access="orders.view_order",
        choices={"id": "staff_orders_list"},
        examples=["look up order 1042", "who cancelled this order?"],
        **SHOWS_STAFF_ORDER,
    )
    def get(self, id: int) -> OrderDetail:
        """Any order: lines, payments, parcels, returns, and who made each change."""
        return OrderDetail(records.find(Order.objects.only("pk"), id).pk)


urlpatterns = [
    path("orders/", Orders.as_view()),
    path("orders/<int:id>/", OneOrder.as_view()),
    *actions.urlpatterns,
]
