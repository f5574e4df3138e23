"""A shopper's orders and invoices, as lists show them."""

from collections import defaultdict
from typing import Any

from django.db.models import QuerySet, prefetch_related_objects
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.accounts.shopper import Shopper
from shop.core.serializers import Id
from shop.orders import access, funds
from shop.orders.models import Document, Order, Parcel
from shop.orders.past import finding as past
from shop.orders.past.finding import WithPast
from shop.payments.models import Payment, Status
from shop.representations.orders import DocumentSerializer, OrderSummarySerializer


class TrackingSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Parcel.Status.values)
    carrier = serializers.CharField()
    tracking_number = serializers.CharField()
    tracking_url = serializers.CharField()


class OrderRowsSerializer(serializers.ListSerializer):
    def to_representation(self, data: Any) -> Any:
        """Reads the payments and the parcels once for all the rows."""
        rows = list(data)
        orders = [each for each in rows if isinstance(each, Order)]
        prefetch_related_objects([order for order in orders if _has_shipped(order)], "parcels")
        paid = Payment.objects.filter(
            purpose=Order.PURPOSE, subject__in=[each.pk for each in orders], status=Status.SUCCEEDED
        )
        self.paid_by: dict[int, list[str]] = defaultdict(list)
        for pk, label, replaces in paid.values_list("subject", "label", "replaces"):
            self.paid_by[pk] = [label] if replaces else [*self.paid_by[pk], label]
        return super().to_representation(rows)


class OrderRowSerializer(OrderSummarySerializer):
    city = serializers.CharField()
    paid_by = serializers.SerializerMethodField()
    tracking = serializers.SerializerMethodField()

    class Meta:
        list_serializer_class = OrderRowsSerializer

    def get_paid_by(self, order: Order) -> str:
        assert isinstance(self.parent, OrderRowsSerializer)
        later = [funds.cash_label(order)] if order.cash_to_collect else []
        return ", ".join(dict.fromkeys([*self.parent.paid_by[order.pk], *later]))

    @extend_schema_field(TrackingSerializer(many=True))
    def get_tracking(self, order: Order) -> Any:
        return TrackingSerializer(order.parcels, many=True).data if _has_shipped(order) else []


class InvoiceSerializer(DocumentSerializer):
    order = Id(source="order_id")
    created = serializers.DateTimeField()


def listed(shopper: Shopper, status: str = "") -> WithPast:
    """Newest first, and those from the previous shop last."""
    only = {"status": status} if status else {}
    orders = access.orders_of(shopper).filter(**only).prefetch_related("lines")
    return WithPast(orders, past.of(shopper.user).filter(**only))


def invoices_of(shopper: Shopper) -> QuerySet[Document]:
    """With the credit notes, newest first. A guest order's come with its link."""
    return Document.objects.filter(order__in=access.within_reach(shopper)).order_by("-pk")


def _has_shipped(order: Order) -> bool:
    return any(line.shipped for line in order.lines.all())
