"""Tax rates, and the classes of product that they apply to."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.routers import SimpleRouter

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.api.staff.records import RecordSerializer
from shop.api.staff.settings import TAG
from shop.api.staff.tables import TableViewSet
from shop.core.serializers import Country
from shop.pricing.models import TaxRate, counted_tax_classes
from shop.sales import tax_classes
from shop.sales.models import TaxClass


class TaxRateSerializer(RecordSerializer):
    country = Country()
    tax_class = serializers.CharField(max_length=50, required=False, help_text="A listed class.")

    class Meta:
        model = TaxRate
        fields = ["id", "country", "region", "tax_class", "percent", "on_shipping"]
        # DRF gives a unique column's default, and a client that sent it would clear the region.
        extra_kwargs = {"region": {"default": serializers.empty, "required": False}}


class NewTaxClassSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=50)


class TaxClassSerializer(NewTaxClassSerializer):
    rates = serializers.IntegerField(help_text="With none, it is not taxed.")
    products = serializers.IntegerField()


class TaxClasses(Endpoint):
    tag = TAG

    @operation(
        "staff_tax_classes_list",
        "Tax classes",
        access="pricing.view_taxrate",
        query=PageQuery,
        response=TaxClassSerializer(many=True),
        examples=["which tax classes have no rate?"],
    )
    def get(self) -> dict[str, Any]:
        """The classes that products and tax rates can have, with how many of each."""
        return paginate(self, counted_tax_classes())

    @operation(
        "staff_tax_classes_create",
        "Create tax class",
        access="pricing.add_taxrate",
        body=NewTaxClassSerializer,
        response=TaxClassSerializer,
        status=201,
        examples=["make a tax class for books"],
    )
    def post(self) -> TaxClass:
        """Add a class for products that are taxed differently. It needs a tax rate next."""
        made = self.write(lambda: tax_classes.add(self.data["name"]))
        return records.find(counted_tax_classes(), made)


class TaxRates(TableViewSet):
    tag = TAG
    queryset = TaxRate.objects.all()
    serializer_class = TaxRateSerializer
    search_field = "country"
    words = {
        "list": [
            "Tax rates",
            "Tax rates, by country, region and class of product.",
            "what VAT do we charge?",
        ],
        "retrieve": ["Show tax rate", "One tax rate."],
        "create": [
            "Create tax rate",
            "Charge tax in a country or a region. A region's rate replaces its country's.",
            "add 7.25% sales tax for California",
        ],
        "update": [
            "Change tax rate",
            "Change a tax rate, for new orders.",
            "VAT goes up to 21%",
            "the state changed its sales tax",
        ],
        "delete": ["Delete tax rate", "Stop charging a tax rate."],
    }


router = SimpleRouter(use_regex_path=False)
router.register("tax-rates", TaxRates, basename="staff_tax_rates")
urlpatterns = [path("tax-classes/", TaxClasses.as_view()), *router.urls]
