"""Any customer's orders: finding, sending, changing and refunding them."""

from typing import Any

from django.db.models import QuerySet
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.api.actions import ActionEndpoint
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.core.serializers import Id, Money
from shop.orders import search
from shop.orders.models import Document, Event, Order
from shop.representations.order_detail import OrderDetail, last_change
from shop.representations.orders import (
    DocumentSerializer,
    EventSerializer,
    OrderSerializer,
    outcome_field,
)

TO_SHIP = "to_ship"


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


class StaffAction(ActionEndpoint):
    for_staff = True
    # After a change, `last_change` says all that a model needs of the history.
    shows = {"response": StaffOrderSerializer, "omit": ["history", "image"]}

    def find(self, pk: int) -> Any:
        return records.find(self.declared.model.objects.all(), pk)


class Orders(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_orders_list",
        "Find orders",
        access="orders.view_order",
        query=StaffOrderQuery,
        response=StaffOrderRowSerializer(many=True),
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
        response=StaffOrderSerializer,
        omit=["image"],
    )
    def get(self, id: int) -> OrderDetail:
        """Any order: lines, payments, parcels, returns, and who made each change."""
        return OrderDetail(records.find(Order.objects.only("pk"), id).pk)


urlpatterns = [
    path("orders/", Orders.as_view()),
    path("orders/<int:id>/", OneOrder.as_view()),
    *StaffAction.routes(),
]
