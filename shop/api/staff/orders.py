"""Any customer's orders: finding, sending, changing and refunding them."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import path, reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.accounts import emails
from shop.accounts.models import User
from shop.api.actions import ActionEndpoint
from shop.api.endpoints import Endpoint, operation
from shop.api.orders.reading import UNCHANGED
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.core.errors import NotFound
from shop.core.serializers import Id, Money
from shop.orders import access, customers, daily_totals, search
from shop.orders.models import Document, Event, Order, PastOrder
from shop.orders.past import search as past_search
from shop.orders.past.finding import IsPast, WithPast
from shop.orders.reports import Period
from shop.representations.order_detail import OrderDetail, last_change
from shop.representations.orders import (
    DocumentSerializer,
    EventSerializer,
    OrderSerializer,
    outcome_field,
    pickup_field,
)
from shop.representations.past_orders import MayBePast

QUEUES = {"to_ship": search.to_ship, "awaiting_cash": search.awaiting_cash}
MAX_COUNTED = 10_000
PLACED = ["today", "yesterday", "this_week", "this_month"]
_FILTERS_OF_THE_PAST = (
    "page",
    "limit",
    "q",
    "item",
    "coupon",
    "customer",
    "placed",
    "since",
    "until",
)


class StaffEventSerializer(EventSerializer):
    who = serializers.CharField(source="by", allow_null=True, help_text="Their account's email.")
    is_note = serializers.BooleanField(help_text="For staff only: never tell the customer.")


class StaffDocumentSerializer(DocumentSerializer):
    url = serializers.SerializerMethodField()  # type: ignore[assignment]

    def get_url(self, document: Document) -> str:
        page = reverse("admin:orders_order_print", args=[document.order_id])
        return f"{page}?document={document.pk}"


class StaffOrderRowSerializer(MayBePast):
    id = Id()
    status = serializers.ChoiceField(Order.Status.values)
    outcome = outcome_field()
    is_pickup = pickup_field()
    created = serializers.DateTimeField()
    changed = serializers.DateTimeField()
    name = serializers.CharField()
    email = serializers.CharField()
    total = Money()
    due = Money(help_text="Still to pay.")


class StaffOrderSerializer(OrderSerializer):
    for_staff = True

    url = serializers.SerializerMethodField()  # type: ignore[assignment]
    customer = Id(source="customer_id", allow_null=True, help_text="Null for a guest.")
    last_change = serializers.SerializerMethodField()  # type: ignore[assignment]
    metadata = serializers.DictField(help_text="What the shop's own apps keep with it.")
    pay_link = serializers.SerializerMethodField(help_text="While something is due.")
    cash_to_collect = Money(help_text="On delivery, or at pick-up.")
    changed = serializers.DateTimeField()
    changed_by_customer = serializers.DateTimeField(allow_null=True)
    needs_repacking = serializers.BooleanField(help_text="Changed since its slip or label.")
    can = None  # type: ignore[assignment]
    documents = StaffDocumentSerializer(many=True)
    history = serializers.SerializerMethodField()  # type: ignore[assignment]

    def get_last_change(self, order: OrderDetail) -> list[str]:
        return last_change(list(order.order.history.all()))

    def get_pay_link(self, order: OrderDetail) -> str | None:
        return access.pay_link(order.order)

    def get_url(self, order: OrderDetail) -> str:
        return reverse("admin:orders_order_change", args=[order.pk])

    @extend_schema_field(StaffEventSerializer(many=True))
    def get_history(self, order: OrderDetail) -> Any:
        events: QuerySet[Event] = order.order.history.select_related("by")
        return StaffEventSerializer(events, many=True).data


class StaffOrderQuery(PageQuery):
    q = records.text_filter("A number, email, name, tracking number, item or coupon.")
    item = records.text_filter("A product's name, or a SKU.")
    coupon = records.text_filter("Its code.")
    status = serializers.ChoiceField([*QUEUES, *Order.Status.values], required=False)
    outcome = serializers.ChoiceField(Order.Outcome.values, required=False)
    customer = Id(required=False)
    placed = serializers.ChoiceField(PLACED, required=False)
    since = serializers.DateField(required=False, help_text="Placed on or after.")
    until = serializers.DateField(required=False, help_text="Placed on or before.")
    changed_since = records.Moment(required=False, help_text="Placed or changed from then on.")
    changed_by_customer = serializers.BooleanField(
        required=False, help_text="Only if they changed items or address."
    )
    needs_repacking = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        days = [attrs[name] for name in ("since", "until") if name in attrs]
        if days:
            Period(days[0], days[-1])  # It refuses days that are implausible, or out of order.
        return attrs


class StaffOrderPageSerializer(serializers.Serializer):
    results = StaffOrderRowSerializer(many=True)
    next = serializers.URLField(allow_null=True)
    currency = serializers.CharField()
    count = serializers.IntegerField(required=False, help_text="If filtered. It stops at 10,000.")


def _named_days(name: str, today: date) -> Period:
    day = timedelta(days=1)
    return {
        "today": Period(today, today),
        "yesterday": Period(today - day, today - day),
        "this_week": Period(today - today.weekday() * day, today),
        "this_month": Period(today.replace(day=1), today),
    }[name]


def _past(asked: Mapping[str, Any]) -> QuerySet[Any]:
    """None where the question is about work to do, or about what has changed."""
    orders: QuerySet[Any] = past_search.matching(PastOrder.objects.all(), asked.get("q", ""))
    if any(value for name, value in asked.items() if name not in _FILTERS_OF_THE_PAST):
        return orders.none()
    if customer := asked.get("customer"):
        account = User.objects.filter(pk=customer).first()
        orders = orders.filter(email__in=emails.all_of(account) if account else [])
    if item := asked.get("item"):
        orders = orders.filter(items__icontains=item)
    if code := asked.get("coupon"):
        orders = orders.filter(discount_code__iexact=code)
    return _placed(orders, asked)


def _placed(orders: QuerySet[Any], asked: Mapping[str, Any]) -> QuerySet[Any]:
    if name := asked.get("placed"):
        days = _named_days(name, daily_totals.day_of(timezone.now()))
        orders = orders.filter(days.holds("created"))
    return search.placed(orders, asked.get("since"), asked.get("until"))


def _order(pk: int) -> Order:
    try:
        return records.find(Order.objects.all(), pk)
    except NotFound:
        if past := PastOrder.objects.filter(pk=pk).first():
            raise IsPast(past) from None
        raise


class StaffAction(ActionEndpoint):
    for_staff = True
    shows = {"response": StaffOrderSerializer, "card": "staff_order", "omit": UNCHANGED}

    def find(self, pk: int) -> Any:
        model = self.declared.model
        return _order(pk) if model is Order else records.find(model.objects.all(), pk)


class Orders(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_orders_list",
        "Find orders",
        card="staff_orders",
        access="orders.view_order",
        query=StaffOrderQuery,
        response=StaffOrderPageSerializer,
        examples=[
            "which orders need shipping?",
            "latest orders",
            "today's orders",
            "how many orders came in yesterday?",
            "orders from sam@example.com",
        ],
    )
    def get(self) -> dict[str, Any]:
        """All customers' orders, newest first. With a filter, they are counted."""
        orders = search.matching(Order.objects.all(), self.query.get("q", ""))
        if status := self.query.get("status"):
            orders = QUEUES[status](orders) if status in QUEUES else orders.filter(status=status)
        if outcome := self.query.get("outcome"):
            orders = orders.filter(outcome=outcome)
        if customer := self.query.get("customer"):
            account = User.objects.filter(pk=customer).first()
            orders &= customers.orders_of(account) if account else orders.none()
        orders = _placed(orders, self.query)
        if item := self.query.get("item"):
            orders = search.with_item(orders, item)
        if code := self.query.get("coupon"):
            orders = search.with_coupon(orders, code)
        if self.query.get("needs_repacking"):
            orders = orders.filter(needs_repacking=True)
        orders = search.changed(
            orders,
            self.query.get("changed_since"),
            by_customer=bool(self.query.get("changed_by_customer")),
        )
        found = WithPast(orders, _past(self.query))
        page = paginate(self, found) | {"currency": settings.SHOP_CURRENCY}
        if any(value for name, value in self.query.items() if name not in ("page", "limit")):
            is_whole = self.query["page"] == 1 and not page["next"]
            page["count"] = len(page["results"]) if is_whole else found.count(MAX_COUNTED)
        return page


class OneOrder(Endpoint):
    tag = "staff orders"

    @operation(
        "staff_orders_retrieve",
        "Show a customer's order",
        card="staff_order",
        access="orders.view_order",
        choices={"id": "staff_orders_list"},
        examples=["look up order 1042", "who cancelled this order?"],
        response=StaffOrderSerializer,
        omit=["image"],
    )
    def get(self, id: int) -> OrderDetail | PastOrder:
        """Any order: lines, payments, parcels, returns, and who made each change."""
        try:
            return OrderDetail(_order(id).pk)
        except IsPast as past:
            return past.order


urlpatterns = [
    path("orders/", Orders.as_view()),
    path("orders/<int:id>/", OneOrder.as_view()),
    *StaffAction.routes(),
]
