"""What an event says: the staff API's JSON, with more for picking and less that is secret."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from rest_framework import serializers

from shop.api.staff.orders import StaffOrderSerializer
from shop.api.staff.products import StaffProductSerializer
from shop.core.serializers import Id, Money
from shop.representations.order_detail import OrderDetail
from shop.representations.orders import OrderLineSerializer
from shop.representations.payments import PaymentSerializer
from shop.sales.models import Product, StockMove

#: In one event, which keeps it near the 20 kB that Standard Webhooks advises.
MOST_MOVES = 100


class LineSerializer(OrderLineSerializer):
    sku = serializers.CharField()
    grams = serializers.IntegerField()
    to_ship = serializers.IntegerField()
    discount = Money()
    tax = Money()
    tax_rate = serializers.DecimalField(7, 4, normalize_output=True)


class BookedPaymentSerializer(PaymentSerializer):
    """With no link at which to pay."""

    pay_url = instructions = None  # type: ignore[assignment]
    gateway = serializers.CharField()
    reference = serializers.CharField()


class SentOrderSerializer(StaffOrderSerializer):
    """With no link that opens the order, and no history, which holds what staff tell each other."""

    pay_link = history = last_change = None  # type: ignore[assignment]
    lines = LineSerializer(source="lines_to_pick", many=True)
    payments = BookedPaymentSerializer(many=True)


class SentOrder(OrderDetail):
    @property
    def lines_to_pick(self) -> list[dict[str, Any]]:
        pairs = zip(self.lines, self.order.goods, strict=True)
        return [row | {"to_ship": line.to_ship} for row, line in pairs]


def order(pk: int) -> dict[str, Any]:
    return dict(SentOrderSerializer(SentOrder(pk)).data)


def product(pk: int) -> dict[str, Any] | None:
    """None once it is deleted."""
    if found := Product.objects.filter(pk=pk).first():
        return {"product": StaffProductSerializer(found).data, "currency": settings.SHOP_CURRENCY}
    return None


class NamedVariantSerializer(serializers.Serializer):
    id = Id()
    sku = serializers.CharField()


class DeletedProductSerializer(serializers.Serializer):
    id = Id()
    handle = serializers.CharField()
    name = serializers.CharField()
    variants = NamedVariantSerializer(many=True)


def stock(moves: QuerySet[StockMove]) -> Iterator[dict[str, Any]]:
    """Read as plain rows, since an import brings some thousands at a time."""
    columns = {name: name for name in ("id", "variant", "change", "reason", "order", "note")}
    columns |= {name: f"variant__{name}" for name in ("product", "sku", "barcode", "stock")}
    counting = moves.exclude(reason=StockMove.Reason.UNTRACKED).order_by("pk")
    rows = [dict(zip(columns, row, strict=True)) for row in counting.values_list(*columns.values())]
    for start in range(0, len(rows), MOST_MOVES):
        yield {"moves": rows[start : start + MOST_MOVES]}
