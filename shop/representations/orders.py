"""An order, as its customer sees it."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.accounts.serializers import PostalSerializer
from shop.actions import registered
from shop.core.serializers import Id, Money
from shop.orders.models import Document, Event, Order, Parcel
from shop.refunds.models import Return
from shop.representations.cart import FeeSerializer, SavingSerializer
from shop.representations.past_orders import MayBePast
from shop.representations.payments import PaymentSerializer
from shop.representations.quotes import RecipientSerializer
from shop.representations.shipping import DeliverySerializer
from shop.representations.taxes import TaxedSerializer

CAN = [action.can for action in registered(Order) if action.can]


def outcome_field() -> serializers.ChoiceField:
    return serializers.ChoiceField(
        Order.Outcome.values, allow_blank=True, help_text="If set, it says more than the status."
    )


def pickup_field() -> serializers.BooleanField:
    return serializers.BooleanField(help_text="If so, shipped means ready to collect.")


@extend_schema_field(PostalSerializer)
class PostalField(serializers.DictField):
    """An address that is a dict already."""


class ItemSerializer(serializers.Serializer):
    id = Id()
    product = Id(source="product_id")
    name = serializers.CharField()
    options = serializers.CharField()
    quantity = serializers.IntegerField()
    variant = Id(source="variant_id")
    unit_price = Money()
    replaces = Id(source="replaces_id", allow_null=True, help_text="The line exchanged for this.")


class OrderLineSerializer(ItemSerializer):
    image = serializers.CharField()
    subtotal = Money(help_text="For a replacement, only the difference in price.")
    total = Money(help_text="After its discount, with its tax.")
    cancelled = serializers.IntegerField()
    shipped = serializers.IntegerField()
    returned = serializers.IntegerField()
    exchanged = serializers.IntegerField(help_text="Of those returned.")
    already_refunded = Money(source="allowance", help_text="Comes off its next return.")
    returnable = serializers.IntegerField()
    is_gift_card = serializers.BooleanField(required=False)


class OrderFeeSerializer(FeeSerializer):
    id = Id(help_text="As a line.")
    total = Money(help_text="With its tax.")
    cancelled = serializers.IntegerField()


class UnitsSerializer(serializers.Serializer):
    line = Id(source="line_id")
    name = serializers.CharField(source="line")
    quantity = serializers.IntegerField()


class ParcelEventSerializer(serializers.Serializer):
    created = serializers.DateTimeField()
    status = serializers.ChoiceField(Parcel.Status.values)
    note = serializers.CharField()


class ParcelSerializer(serializers.Serializer):
    id = Id()
    status = serializers.ChoiceField(Parcel.Status.values)
    carrier = serializers.CharField()
    tracking_number = serializers.CharField()
    tracking_url = serializers.CharField()
    items = UnitsSerializer(source="lines", many=True)
    timeline = ParcelEventSerializer(many=True)


class ReturnItemSerializer(UnitsSerializer):
    received = serializers.IntegerField()
    replacement = Id(source="replacement_id", allow_null=True, help_text="A variant.")
    replacement_options = serializers.CharField(source="replacement.label", allow_null=True)


class ReturnListSerializer(serializers.ListSerializer):
    def to_representation(self, data: Any) -> Any:
        """Reads the shop's address once for all the rows."""
        rows = list(data)
        awaited = [row for row in rows if row.is_awaited]
        for row in awaited[1:]:
            row.shop = awaited[0].shop
        return super().to_representation(rows)


class ReturnSerializer(serializers.Serializer):
    id = Id()
    order = Id(source="order_id")
    kind = serializers.ChoiceField(Return.Kind.values)
    status = serializers.ChoiceField(Return.Status.values)
    created = serializers.DateTimeField()
    items = ReturnItemSerializer(many=True)
    refund = Money(help_text="Once received. Below zero: to pay.")
    reason = serializers.CharField()
    answer = serializers.CharField(help_text="From staff.")
    next_step = serializers.CharField()
    return_address = serializers.CharField(help_text="Where to send the items.")
    photos = serializers.IntegerField(source="photos.count", help_text="How many.")

    class Meta:
        list_serializer_class = ReturnListSerializer


class DocumentSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Document.Kind.values)
    number = serializers.CharField()
    total = Money()
    url = serializers.CharField(source="get_absolute_url")


class EventSerializer(serializers.Serializer):
    created = serializers.DateTimeField()
    by = serializers.ChoiceField(Event.Role.values, source="role")
    text = serializers.CharField()


class OrderSummarySerializer(MayBePast):
    id = Id()
    url = serializers.CharField(source="get_absolute_url")
    status = serializers.ChoiceField(Order.Status.values)
    outcome = outcome_field()
    is_pickup = pickup_field()
    created = serializers.DateTimeField()
    total = Money()
    due = Money(help_text="Still to pay.")
    lines = ItemSerializer(source="goods", many=True)


class OrderSerializer(TaxedSerializer, OrderSummarySerializer):
    last_change = serializers.ListField(child=serializers.CharField())
    lines = OrderLineSerializer(many=True)
    fees = OrderFeeSerializer(many=True, help_text="They count in the subtotal.")
    email = serializers.CharField()
    address = PostalField(source="postal")
    billing_address = PostalField(allow_null=True)
    shipping_method = serializers.CharField(source="shipping_name")
    delivery = DeliverySerializer()
    gift_to = RecipientSerializer(source="gift_recipient", allow_null=True)
    coupons = SavingSerializer(many=True)
    subtotal = Money()
    discount = Money()
    shipping = Money()
    tax = Money()
    includes_tax = serializers.BooleanField(help_text="Whether the prices include the tax.")
    credited = Money(help_text="The part of the total that was cancelled or refunded.")
    currency = serializers.CharField()
    expires = serializers.DateTimeField(allow_null=True, help_text="If it is not paid by then.")
    payment_note = serializers.CharField(help_text="If it is paid on delivery.")
    cancel_reason = serializers.CharField()
    can = serializers.ListField(child=serializers.ChoiceField(CAN))
    payments = PaymentSerializer(many=True)
    parcels = ParcelSerializer(many=True)
    returns = ReturnSerializer(many=True)
    documents = DocumentSerializer(many=True)
    history = EventSerializer(many=True)
