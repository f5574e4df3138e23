"""Revenue, tax, best sellers, low stock, and searches that found nothing."""

from typing import Any

from django.conf import settings
from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.core.serializers import Id, Money
from shop.discovery import demand
from shop.orders import reports
from shop.orders.reports import Period, Step
from shop.pricing.tax.parts import Relief
from shop.sales.models import MAX_COUNT

SALES = "orders.view_document"


class PeriodQuery(serializers.Serializer):
    start = serializers.DateField(required=False, help_text="Default: 30 days, up to the end.")
    end = serializers.DateField(required=False, help_text="Included. Default: today.")


class StepQuery(PeriodQuery):
    step = serializers.ChoiceField(Step.values, required=False, help_text="A row for each.")


class TopQuery(PeriodQuery):
    limit = serializers.IntegerField(min_value=1, max_value=100, default=10)


class LowStockQuery(PageQuery):
    level = serializers.IntegerField(min_value=0, max_value=MAX_COUNT, default=reports.LOW_STOCK)


class ReportSerializer(serializers.Serializer):
    start = serializers.DateField()
    end = serializers.DateField()
    currency = serializers.CharField()


class FiguresSerializer(serializers.Serializer):
    orders = serializers.IntegerField()
    net = Money(help_text="Invoices less credit notes, without tax.")
    tax = Money()
    total = Money()
    refunded = Money(help_text="Money given back. Do not take it off the total again.")
    refunds_pending = Money(help_text="Promised back, and not yet sent.")


class StepSerializer(serializers.Serializer):
    start = serializers.DateField()


class RevenueRowSerializer(StepSerializer, FiguresSerializer):
    pass


class RevenueReportSerializer(ReportSerializer):
    overall = FiguresSerializer()
    steps = RevenueRowSerializer(many=True)


class TaxRowSerializer(StepSerializer):
    country = serializers.CharField()
    region = serializers.CharField()
    name = serializers.CharField(help_text="The tax's.")
    rate = serializers.DecimalField(7, 4, normalize_output=True, help_text="Percent.")
    relief = serializers.ChoiceField(Relief.values, allow_blank=True, help_text="Why untaxed.")
    net = Money(help_text="Sales less credit notes. A sale counts under each of its taxes.")
    tax = Money(help_text="Less that on credit notes.")
    credited = Money(help_text="Credit notes, without tax.")
    tax_credited = Money()


class TaxReportSerializer(ReportSerializer):
    tax = Money(help_text="In all.")
    results = TaxRowSerializer(many=True)


class SoldSerializer(serializers.Serializer):
    name = serializers.CharField()
    units = serializers.IntegerField()
    net = Money(help_text="Without tax.")


class SellerSerializer(SoldSerializer):
    product = Id()


class BestSellersSerializer(ReportSerializer):
    results = SellerSerializer(many=True)
    fees = SoldSerializer(many=True)


class LowStockSerializer(serializers.Serializer):
    variant = Id(source="pk")
    name = serializers.CharField(source="product")
    options = serializers.CharField(source="label")
    sku = serializers.CharField()
    stock = serializers.IntegerField()


class SoughtSerializer(serializers.Serializer):
    words = serializers.CharField()
    filters = serializers.CharField()
    searches = serializers.IntegerField()
    nothing = serializers.IntegerField(help_text="How many gave no product.")
    near = serializers.IntegerField(help_text="How many gave only near matches.")


class DemandSerializer(serializers.Serializer):
    start = serializers.DateField()
    end = serializers.DateField()
    results = SoughtSerializer(many=True)


class Report(Endpoint):
    tag = "reports"

    @property
    def period(self) -> Period:
        return Period.of(self.query.get("start"), self.query.get("end"))

    @property
    def step(self) -> Step:
        return Step(self.query.get("step", self.period.natural_step))

    def report(self, **figures: object) -> dict[str, Any]:
        return vars(self.period) | {"currency": settings.SHOP_CURRENCY} | figures


class Revenue(Report):
    @operation(
        "staff_reports_revenue",
        "Revenue",
        card="staff_revenue",
        access=SALES,
        query=StepQuery,
        response=RevenueReportSerializer,
        examples=[
            "how much did we sell last month?",
            "today's takings",
            "how is business going?",
            "sales this year",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Orders, revenue and refunds in a period, overall and for each step that had any."""
        rows = reports.revenue(self.period, self.step)
        busy = [row for row in rows if row != reports.Revenue(row.start)]
        return self.report(overall=reports.overall(rows), steps=busy)


class Tax(Report):
    @operation(
        "staff_reports_tax",
        "Tax report",
        card="staff_tax",
        access=SALES,
        query=StepQuery,
        response=TaxReportSerializer,
        examples=["how much VAT do we owe for the quarter?", "sales tax collected by rate"],
    )
    def get(self) -> dict[str, Any]:
        """Sales and the tax on them, by period, country, region and tax, less credit notes."""
        rows = reports.tax(self.period, self.step)
        return self.report(tax=sum(row.tax for row in rows), results=rows)


class BestSellers(Report):
    @operation(
        "staff_reports_best_sellers",
        "Best sellers",
        card="staff_best_sellers",
        access=SALES,
        query=TopQuery,
        response=BestSellersSerializer,
        examples=["what sells best?", "our top products this month"],
    )
    def get(self) -> dict[str, Any]:
        """The products that sold most units in a period, less returns."""
        best = reports.best_sellers(self.period, self.query["limit"])
        return self.report(results=best, fees=reports.fees(self.period))


class LowStock(Report):
    @operation(
        "staff_reports_low_stock",
        "Low stock",
        card="staff_low_stock",
        access="sales.view_product",
        query=LowStockQuery,
        response=LowStockSerializer(many=True),
        examples=["what is running out?", "what should I reorder from suppliers"],
    )
    def get(self) -> dict[str, Any]:
        """Variants on sale with at most `level` left, the scarcest first."""
        return paginate(self, reports.low_stock(self.query["level"]))


class Demand(Report):
    @operation(
        "staff_reports_demand",
        "Sought and not found",
        access="discovery.view_missedsearch",
        query=TopQuery,
        response=DemandSerializer,
        examples=[
            "what do people search for that we don't have?",
            "which searches had no results last week?",
            "what are shoppers asking for that we should start selling?",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Shoppers' searches in a period that gave nothing or only near matches, most sought
        first."""
        return self.report(results=demand.most_sought(self.period, self.query["limit"]))


urlpatterns = [
    path("reports/revenue/", Revenue.as_view()),
    path("reports/tax/", Tax.as_view()),
    path("reports/best-sellers/", BestSellers.as_view()),
    path("reports/low-stock/", LowStock.as_view()),
    path("reports/demand/", Demand.as_view()),
]
