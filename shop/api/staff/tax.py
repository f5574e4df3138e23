"""Tax rates, and the classes of product that they apply to."""

from functools import partial
from typing import Any

from django.core.files.base import ContentFile
from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.routers import SimpleRouter

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.api.staff.records import RecordSerializer
from shop.api.staff.settings import TAG
from shop.api.staff.tables import TableViewSet
from shop.core.serializers import Country, Id
from shop.core.sheets import on_disk
from shop.orders import vat_numbers
from shop.pricing.models import TaxExemption, TaxRate, counted_tax_classes
from shop.pricing.models.taxes import rates_found
from shop.pricing.tax import importing
from shop.sales import tax_classes
from shop.sales.models import TaxClass


class TaxRateSerializer(RecordSerializer):
    country = Country(allow_blank=True, help_text="Empty: every country.")
    tax_class = serializers.CharField(max_length=50, required=False, help_text="A listed class.")

    class Meta:
        model = TaxRate
        fields = [
            *("id", "country", "region", "postcodes", "cities", "tax_class", "name", "percent"),
            *("priority", "compound", "on_shipping"),
        ]


class ImportSerializer(serializers.Serializer):
    csv = serializers.CharField(label="CSV", trim_whitespace=False, help_text="The file's text.")
    replace = serializers.BooleanField(
        default=False, help_text="Delete the other rates of the countries and regions in it."
    )


class ImportedSerializer(serializers.Serializer):
    new = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    deleted = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())


class TaxExemptionSerializer(RecordSerializer):
    customer = Id(source="customer_id")
    email = serializers.CharField(source="customer.email", read_only=True)
    country = Country(required=False, allow_blank=True, help_text="Empty: everywhere.")

    class Meta:
        model = TaxExemption
        fields = ["id", "customer", "email", "vat_number", "country", "region", "evidence"]
        # DRF gives a unique column's default, and a client that sent it would clear the value.
        extra_kwargs = {
            name: {"default": serializers.empty, "required": False}
            for name in ("vat_number", "region")
        }


class WaitingSerializer(serializers.Serializer):
    customer = Id()
    email = serializers.CharField()
    company = serializers.CharField()
    vat_number = serializers.CharField(label="VAT number")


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
    words = {
        "list": [
            "Tax rates",
            "Tax rates, by place and class of product.",
            "what VAT do we charge?",
        ],
        "retrieve": ["Show tax rate", "One tax rate."],
        "create": [
            "Create tax rate",
            "Charge tax in a country, region, postcode or city. The most local rate replaces "
            "the others of its priority.",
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

    def search(self, text: str) -> QuerySet[TaxRate]:
        return rates_found(self.queryset, text)


class RatesImport(Endpoint):
    tag = TAG

    @operation(
        "staff_tax_rates_import",
        "Import tax rates",
        access="pricing.add_taxrate",
        body=ImportSerializer,
        response=ImportedSerializer,
    )
    def post(self) -> importing.Outcome:
        """Add or change many tax rates, from CSV in WooCommerce's format. A bad file changes
        nothing."""
        upload = ContentFile(self.data["csv"].encode())
        if not self.user.has_perms(importing.PERMISSIONS):
            raise PermissionDenied
        done: list[importing.Outcome] = []
        with on_disk(upload) as file:
            run = partial(importing.import_rates, file, replace=self.data["replace"])
            self.write(lambda: done.append(run()))
            # A repeat has done nothing, and says how the file stands to the shop.
            return done[-1] if done else run(dry_run=True)


class TaxExemptions(TableViewSet):
    tag = TAG
    queryset = TaxExemption.objects.select_related("customer")
    serializer_class = TaxExemptionSerializer
    search_field = "customer__email"
    choices = {"customer": "staff_customers_list"}
    words = {
        "list": ["Tax exemptions", "Exempt customers, and VAT numbers that have been accepted."],
        "retrieve": ["Show tax exemption", "One tax exemption."],
        "create": [
            "Exempt from tax",
            "Accept a customer's EU VAT number for reverse charge or, with no number, exempt them "
            "from tax.",
        ],
        "update": ["Change tax exemption", "Change a tax exemption, for new orders."],
        "delete": ["End tax exemption", "Charge a customer tax again."],
    }


class VatNumbers(Endpoint):
    tag = TAG

    @operation(
        "staff_vat_numbers_list",
        "VAT numbers to check",
        access="pricing.view_taxexemption",
        response=WaitingSerializer(many=True),
    )
    def get(self) -> dict[str, Any]:
        """Up to 100 VAT numbers that customers gave, and that nobody has accepted yet."""
        return {"results": vat_numbers.waiting(), "next": None}


router = SimpleRouter(use_regex_path=False)
router.register("tax-rates", TaxRates, basename="staff_tax_rates")
router.register("tax-exemptions", TaxExemptions, basename="staff_tax_exemptions")
urlpatterns = [
    path("tax-classes/", TaxClasses.as_view()),
    path("tax-rates/import/", RatesImport.as_view()),
    path("vat-numbers/", VatNumbers.as_view()),
    *router.urls,
]
