"""Timed sales on products and whole categories."""

from dataclasses import asdict
from datetime import date, datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.api.staff.categories import CategoryName
from shop.api.staff.variants import text_field
from shop.core import preview_etag
from shop.core.errors import Invalid
from shop.core.serializers import Id, Money
from shop.sales import inventory, timed_sales
from shop.sales.categories import Tree
from shop.sales.models import Product, TimedSale
from shop.sales.models.timed_sales import LEAST_OFF, MOST_OFF
from shop.sales.timed_sales import Scope

MAX_NAMED = 1000
YEARS = range(2000, 2200)


class Start(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        if moment.year not in YEARS:
            raise serializers.ValidationError(_("Check the year."))
        return moment


class End(Start):
    """A sale "until Sunday" includes Sunday."""

    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        try:
            last_day = date.fromisoformat(str(value))
        except ValueError:
            return moment
        return timezone.make_aware(datetime.combine(last_day + timedelta(days=1), time()))


class NewSaleSerializer(serializers.Serializer):
    percent = serializers.DecimalField(
        4, 2, min_value=LEAST_OFF, max_value=MOST_OFF, label="Percent off"
    )
    categories = serializers.ListField(
        child=CategoryName(), max_length=100, required=False, help_text="Their names or ids."
    )
    products = serializers.ListField(child=Id(), max_length=MAX_NAMED, required=False)
    everything = serializers.BooleanField(required=False, label="All products")
    starts = Start(required=False, help_text="Default: now.")
    ends = End(required=False, allow_null=True, help_text="A date alone includes that day.")
    name = text_field(100)


class TermsSerializer(serializers.Serializer):
    name = serializers.CharField()
    percent = serializers.DecimalField(4, 2, normalize_output=True)
    covers = serializers.ListField(child=serializers.CharField())
    starts = serializers.DateTimeField()
    ends = serializers.DateTimeField(allow_null=True)
    status = serializers.ChoiceField(TimedSale.Status.values)


class TimedSaleSerializer(TermsSerializer):
    id = Id()


class NewPriceSerializer(serializers.Serializer):
    name = serializers.CharField()
    old = Money()
    new = Money()


class SalePreviewSerializer(TermsSerializer):
    products = serializers.IntegerField()
    variants = serializers.IntegerField(help_text="Those that get cheaper.")
    unchanged = serializers.IntegerField(help_text="Variants that cost as little already.")
    examples = NewPriceSerializer(many=True)
    currency = serializers.CharField()


class SaleQuery(PageQuery):
    ended = serializers.BooleanField(required=False, help_text="Also those that are over.")


class SaleEndpoint(Endpoint):
    tag = "catalogue"

    def asked(self) -> tuple[TimedSale, Scope]:
        fields, tree = dict(self.data), Tree()
        categories = [tree.named(each, "categories") for each in fields.pop("categories", ())]
        ids = set(fields.pop("products", ()))
        products = list(Product.objects.filter(pk__in=ids).order_by("pk"))
        if len(products) < len(ids):
            message = _("No product has that id. Take one from the list of products.")
            raise Invalid("unknown_product", message, field="products")
        sale = TimedSale(**fields)
        scope = Scope(sale.everything, list(dict.fromkeys(categories)), products)
        timed_sales.check(sale, scope)
        return sale, scope

    def preview(self, sale: TimedSale, scope: Scope) -> tuple[dict[str, Any], str]:
        """With its fingerprint, which leaves out a start of "now"."""
        named = [*map(str, scope.categories), *map(str, scope.products)]
        terms = {"name": sale.name, "percent": sale.percent, "ends": sale.ends}
        shown = terms | {"covers": named or [_("All products")], "currency": settings.SHOP_CURRENCY}
        shown |= asdict(timed_sales.effect(sale, scope))
        fingerprint = preview_etag.fingerprint([shown, self.data.get("starts")])
        return shown | {"starts": sale.starts, "status": sale.status}, fingerprint


class Sales(SaleEndpoint):
    @operation(
        "staff_sales_list",
        "List timed sales",
        access="sales.view_timedsale",
        query=SaleQuery,
        response=TimedSaleSerializer(many=True),
        card="staff_sales",
        examples=["which sales are running?", "what markdowns are planned?"],
    )
    def get(self) -> dict[str, Any]:
        """The timed sales that are running or scheduled, newest first."""
        sales = TimedSale.objects.prefetch_related("categories", "products")
        return paginate(self, sales if self.query.get("ended") else sales.unfinished())

    @operation(
        "staff_sales_create",
        "Start a sale",
        access="sales.add_timedsale",
        body=NewSaleSerializer,
        response=TimedSaleSerializer,
        status=201,
        card="staff_sale",
        preview="staff_sales_create_preview",
        approve="Start the sale",
        choices={"categories": "staff_categories_list", "products": "staff_products_list"},
        examples=[
            "20% off all knitwear until Sunday",
            "run a weekend sale on a whole category",
            "mark everything down by 10% for Black Friday",
        ],
    )
    def post(self) -> TimedSale:
        """Take a percent off whole categories, products or everything, for a while. It starts
        and ends by itself, and a price that is lower already stays."""

        def create() -> TimedSale:
            sale, scope = self.asked()
            if self.agreed:
                preview_etag.require(self.agreed, self.preview(sale, scope)[1])
            return timed_sales.create(sale, scope)

        return inventory.find(TimedSale, self.write(create))


class SalePreview(SaleEndpoint):
    @operation(
        "staff_sales_create_preview",
        "Start a sale",
        access="sales.add_timedsale",
        body=NewSaleSerializer,
        response=SalePreviewSerializer,
        effect="read",
        card="staff_sale_preview",
        listed=False,
    )
    def post(self) -> dict[str, Any]:
        """What staff_sales_create would do."""
        shown, fingerprint = self.preview(*self.asked())
        self.offer(fingerprint)
        return shown


class EndSale(PreviewedEndpoint):
    tag = "catalogue"
    queryset = TimedSale.objects.all()

    @operation(
        "staff_sales_end",
        "End a sale",
        access="sales.change_timedsale",
        response=TimedSaleSerializer,
        card="staff_sale",
        approve="End the sale",
        choices={"id": "staff_sales_list"},
        examples=["stop the sale now", "call off next week's sale", "back to normal prices"],
    )
    def post(self, id: int) -> tuple[TimedSale, Preview]:
        """End a timed sale now, or call off one that has not started."""
        sale = timed_sales.end(id)
        return sale, Preview(timed_sales.describe_end(sale))


urlpatterns = [
    path("sales/", Sales.as_view()),
    path("sales/preview/", SalePreview.as_view()),
    *EndSale.routes("sales/<int:id>/end/"),
]
