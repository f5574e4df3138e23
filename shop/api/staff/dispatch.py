"""A day's parcels: picking, packing and shipping many orders at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.files.base import ContentFile
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.previewed import WithPreview
from shop.api.previews import Preview
from shop.core.serializers import Id, Money
from shop.core.sheets import on_disk
from shop.orders.changes import Actor
from shop.orders.deliveries import FULFIL
from shop.orders.dispatch import batches, labels, packing, tracking
from shop.orders.dispatch.batches import MAX_ORDERS, Outcome
from shop.representations.orders import PostalField

TAG = "staff orders"


class ChosenOrdersSerializer(serializers.Serializer):
    orders = serializers.ListField(
        child=Id(), required=False, max_length=MAX_ORDERS, help_text="Default: all ready to ship."
    )


class ShipManySerializer(serializers.Serializer):
    orders = serializers.ListField(child=Id(), required=False, max_length=MAX_ORDERS)
    everything = serializers.BooleanField(default=False, help_text="All that are ready to ship.")
    carrier = serializers.CharField(max_length=100, allow_blank=True, default="")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("orders")) == attrs["everything"]:
            raise serializers.ValidationError(_("Name the orders, or else ship everything."))
        return attrs


class LabelsRequestSerializer(ChosenOrdersSerializer):
    spreadsheet = serializers.BooleanField(default=False, help_text="To open in one.")


class TrackingFileSerializer(serializers.Serializer):
    csv = serializers.CharField(label="CSV", trim_whitespace=False, help_text="The file's text.")


class HeldSerializer(serializers.Serializer):
    order = Id()
    code = serializers.CharField()
    message = serializers.CharField()


class BatchSerializer(serializers.Serializer):
    held = HeldSerializer(many=True, help_text="Left out, and why.")


class DispatchedSerializer(BatchSerializer):
    summary = serializers.CharField()
    shipped = serializers.ListField(child=Id())
    tracked = serializers.ListField(child=Id(), help_text="Had shipped with no number.")
    unchanged = serializers.ListField(child=Id(), help_text="Imported before.")
    notes = serializers.ListField(child=serializers.CharField())


class PickSerializer(serializers.Serializer):
    variant = Id()
    sku = serializers.CharField()
    name = serializers.CharField()
    options = serializers.CharField()
    quantity = serializers.IntegerField()


class PickingListSerializer(BatchSerializer):
    orders = serializers.ListField(child=Id())
    items = PickSerializer(many=True)


class SlipSerializer(serializers.Serializer):
    order = Id(source="pk")
    address = PostalField(source="postal")
    shipping_method = serializers.CharField(source="shipping_name")
    is_pickup = serializers.BooleanField()
    cash_to_collect = Money()
    items = PickSerializer(many=True, source="picks")


class SlipsSerializer(BatchSerializer):
    slips = SlipSerializer(many=True)


class LabelsSerializer(BatchSerializer):
    csv = serializers.CharField(label="CSV")


def _chosen(asked: dict[str, Any]) -> list[int]:
    return list(asked["orders"]) if "orders" in asked else batches.waiting()


class PickingList(Endpoint):
    tag = TAG

    @operation(
        "staff_picking_list",
        "Picking list",
        access="orders.view_order",
        query=ChosenOrdersSerializer,
        response=PickingListSerializer,
        card="staff_picking_list",
    )
    def get(self) -> dict[str, Any]:
        """What to fetch from the shelves for the orders to ship, summed by variant."""
        batch = batches.gather(self.query.get("orders") or batches.waiting())
        ids, items = [order.pk for order in batch.orders], packing.picking_list(batch.orders)
        return {"orders": ids, "items": items, "held": batch.held}


class Slips(Endpoint):
    tag = TAG

    @operation(
        "staff_packing_slips_create",
        "Make packing slips",
        access=FULFIL,
        body=ChosenOrdersSerializer,
        response=SlipsSerializer,
        listed=False,
    )
    def post(self) -> dict[str, Any]:
        """What goes into each order's box. An order that changes afterwards is held back."""
        batch = packing.slips(_chosen(self.data))
        return {"slips": batch.orders, "held": batch.held}


class Labels(Endpoint):
    tag = TAG

    @operation(
        "staff_shipments_export",
        "Export for a label tool",
        access=FULFIL,
        body=LabelsRequestSerializer,
        response=LabelsSerializer,
        listed=False,
    )
    def post(self) -> dict[str, Any]:
        """Orders as CSV for a label tool. An order that changes afterwards is held back."""
        batch = labels.export(_chosen(self.data))
        file = b"".join(labels.encode(batch, for_spreadsheet=self.data["spreadsheet"]))
        return {"csv": file.decode("utf-8-sig"), "held": batch.held}


class Dispatching(WithPreview):
    tag = TAG

    def answer(self, steps: Callable[[], list[str]], ship: Callable[..., Outcome]) -> object:
        if self.previewing:
            preview = Preview(steps())
            self.offer(preview.fingerprint)
            return preview
        done = [Outcome(notes=[_("This was sent before, and was carried out then.")])]
        self.write(lambda: done.append(ship(actor=Actor.staff(self.user), agreed=self.agreed)))
        return done[-1]


class ShipMany(Dispatching):
    @operation(
        "staff_orders_ship_many",
        "Ship many orders",
        access=FULFIL,
        body=ShipManySerializer,
        response=DispatchedSerializer,
        card="staff_dispatched",
        approve=gettext_lazy("Ship"),
    )
    def post(self) -> object:
        """Ship several orders whole, or all that are ready, and email their customers."""
        ids = self.data.get("orders") or batches.waiting()
        ship = partial(batches.ship, ids, carrier=self.data["carrier"])
        return self.answer(lambda: batches.gather(ids).as_packed().steps, ship)


class ImportTracking(Dispatching):
    @operation(
        "staff_tracking_import",
        "Import tracking numbers",
        access=FULFIL,
        body=TrackingFileSerializer,
        response=DispatchedSerializer,
        card="staff_dispatched",
    )
    def post(self) -> object:
        """Ship orders from CSV with the columns Order, Tracking number and Carrier. A bad file
        changes nothing."""
        with on_disk(ContentFile(self.data["csv"].encode())) as file:
            ship = partial(tracking.import_tracking, file)
            return self.answer(lambda: tracking.plan(file).steps, ship)


urlpatterns = [
    *ShipMany.routes("shipments/"),
    *ImportTracking.routes("shipments/import/"),
    path("shipments/picking-list/", PickingList.as_view()),
    path("shipments/slips/", Slips.as_view()),
    path("shipments/export/", Labels.as_view()),
]
