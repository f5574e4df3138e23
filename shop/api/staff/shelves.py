"""The prices and stock of many variants at once."""

from typing import Any

from django.db import transaction
from django.urls import path
from rest_framework import serializers

from shop.actions import shelves
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previewed import WithPreview
from shop.api.previews import Preview
from shop.api.staff.categories import CategoryName
from shop.api.staff.variants import count_field, text_field
from shop.core import callouts, preview_etag
from shop.core.serializers import Id, Money
from shop.sales.categories import Tree
from shop.sales.models import MAX_COUNT


class ShelfQuery(PageQuery):
    q = text_field(500, label="Search", help_text="Words of a name, or a SKU or barcode.")
    category = CategoryName(required=False, help_text="Its name or id.")
    owed = serializers.BooleanField(required=False, help_text="Only backorders still to fill.")


class ShelfSerializer(serializers.Serializer):
    id = Id(source="variant.pk")
    name = serializers.CharField(source="variant")
    sku = serializers.CharField(source="variant.sku", label="SKU")
    regular_price = Money(source="variant.regular_price")
    on_hand = serializers.IntegerField(allow_null=True, help_text="Null if not tracked.")
    promised = serializers.IntegerField(help_text="To orders that have not shipped.")
    available = serializers.IntegerField(source="variant.stock", allow_null=True)


class ShelfEditSerializer(serializers.Serializer):
    variant = Id()
    regular_price = Money(required=False)
    on_hand = count_field(required=False, help_text="A count, with units promised to orders.")
    add = serializers.IntegerField(
        min_value=-MAX_COUNT,
        max_value=MAX_COUNT,
        required=False,
        help_text="Units that came. Negative: lost.",
    )


class ShelfEditsSerializer(serializers.Serializer):
    changes = serializers.ListField(
        child=ShelfEditSerializer(), min_length=1, max_length=shelves.MAX_EDITS
    )
    note = text_field(255)


class ChangedShelvesSerializer(serializers.Serializer):
    variants = ShelfSerializer(many=True)


class Shelves(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_stock_list",
        "Stock on hand and promised",
        access="sales.view_variant",
        query=ShelfQuery,
        response=ShelfSerializer(many=True),
        examples=[
            "what do we owe on backorder?",
            "how many are promised to orders?",
            "what is on hand and what is committed?",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Variants with what is on hand, promised to orders, and available."""
        named = self.query.get("category")
        category = Tree().named(named, "category").pk if named else None
        found = shelves.find(self.query.get("q", ""), category, self.query.get("owed", False))
        page = paginate(self, found)
        return page | {"results": shelves.of(page["results"])}


class ChangeShelves(WithPreview):
    tag = "catalogue"

    @operation(
        "staff_variants_update_many",
        "Change many prices or stocks",
        access=shelves.PERMISSION,
        body=ShelfEditsSerializer,
        response=ChangedShelvesSerializer,
        examples=[
            "20 more came",
            "a delivery of 20 came from the supplier",
            "add 10 to the stock of each size",
            "set the price of all its sizes to 30",
        ],
    )
    def post(self) -> object:
        """Add delivered units to stock, or set prices or counts, for one variant or many. A bad
        change stops them all."""
        edits = [shelves.Edit(**each) for each in self.data["changes"]]

        def change() -> Preview:
            preview = Preview(shelves.change(edits, self.data.get("note", "")))
            if self.previewing:
                transaction.set_rollback(True)
            else:
                preview_etag.require(self.agreed, preview.fingerprint)
            return preview

        if self.previewing:
            preview = callouts.atomic(change)
            self.offer(preview.fingerprint)
            return preview
        self.write(change)
        return {"variants": shelves.of(shelves.find().filter(pk__in=[x.variant for x in edits]))}


urlpatterns = [path("stock/", Shelves.as_view()), *ChangeShelves.routes("stock/changes/")]
