"""How the shop trades: its details and terms, shipping and tax."""

from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.routers import SimpleRouter

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, page_of, paginate
from shop.api.staff import records
from shop.api.staff.records import RecordSerializer
from shop.api.staff.tables import TableViewSet
from shop.core.models import Shop
from shop.core.serializers import Country, Id
from shop.pricing.models import ShippingMethod, ShippingZone, TaxRate, counted_tax_classes
from shop.sales import tax_classes
from shop.sales.models import TaxClass

TAG = "shop settings"


class ShopSerializer(RecordSerializer):
    email = serializers.CharField(
        required=False, allow_blank=True, help_text="Replies and notices for staff go here."
    )

    class Meta:
        model = Shop
        fields = [
            *("name", "legal_name", "address", "tax_number", "email", "currency"),
            *("prices_include_tax", "return_days", "withdrawal_days", "bank_details"),
            "return_address",
        ]


class ShippingZoneSerializer(RecordSerializer):
    countries = serializers.ListField(
        child=Country(),
        required=False,
        max_length=300,
        help_text="Empty: every country that is in no other zone.",
    )

    class Meta:
        model = ShippingZone
        fields = ["id", "name", "countries"]


class ShippingMethodSerializer(RecordSerializer):
    zone = Id(source="zone_id")
    zone_name = serializers.CharField(source="zone", read_only=True)

    class Meta:
        model = ShippingMethod
        fields = ["id", "zone", "zone_name", "name", "price", "per_kg", "max_grams", "free_above"]


class TaxRateSerializer(RecordSerializer):
    country = Country()
    tax_class = serializers.CharField(max_length=50, required=False, help_text="A listed class.")

    class Meta:
        model = TaxRate
        fields = ["id", "country", "region", "tax_class", "percent", "on_shipping"]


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
        response=page_of(TaxClassSerializer),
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


class Details(Endpoint):
    tag = TAG

    @operation(
        "staff_shop_retrieve",
        "Shop details",
        access="core.view_shop",
        response=ShopSerializer,
        examples=["what is printed on our invoices?", "show the shop's settings"],
    )
    def get(self) -> Shop:
        """The seller's details, return and withdrawal periods, and bank details."""
        return Shop.current()

    @operation(
        "staff_shop_update",
        "Change shop details",
        access="core.change_shop",
        body=ShopSerializer,
        response=ShopSerializer,
        examples=[
            "make the return window 60 days",
            "rename the shop",
            "update our company address or contact email",
            "we have a new bank",
        ],
    )
    def patch(self) -> Shop:
        """Change the seller's details or terms. Invoices already issued stay as they are."""
        self.write(lambda: records.store(records.locked(Shop, Shop.current().pk), self.data))
        return Shop.current()


class ShippingZones(TableViewSet):
    tag = TAG
    queryset = ShippingZone.objects.all()
    serializer_class = ShippingZoneSerializer
    words = {
        "list": [
            "Shipping zones",
            "The groups of countries that the shop ships to.",
            "which countries have we set up for shipping?",
        ],
        "retrieve": ["Show shipping zone", "One shipping zone."],
        "create": [
            "Create shipping zone",
            "Create a group of countries. It needs a shipping method before it is served.",
            "start shipping to Europe",
            "open a new delivery region",
        ],
        "update": [
            "Change shipping zone",
            "Rename a zone, or replace its countries.",
            "add Norway to the Europe zone",
        ],
        "delete": ["Delete shipping zone", "Delete a zone with its shipping methods."],
    }


class ShippingMethods(TableViewSet):
    tag = TAG
    queryset = ShippingMethod.objects.select_related("zone")
    serializer_class = ShippingMethodSerializer
    choices = {"zone": "staff_shipping_zones_list"}
    words = {
        "list": [
            "Shipping methods",
            "Each zone's ways to deliver, with their prices.",
            "what do we charge for postage?",
        ],
        "retrieve": ["Show shipping method", "One shipping method."],
        "create": [
            "Create shipping method",
            "Add a way to deliver to a zone: flat, by weight, or free above an amount.",
            "offer express delivery for 15",
            "add a next-day option",
        ],
        "update": [
            "Change shipping method",
            "Change a shipping method's name, prices or limits.",
            "make shipping free above 75",
            "change what standard delivery costs",
        ],
        "delete": ["Delete shipping method", "Stop offering a shipping method."],
    }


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
router.register("shipping-zones", ShippingZones, basename="staff_shipping_zones")
router.register("shipping-methods", ShippingMethods, basename="staff_shipping_methods")
router.register("tax-rates", TaxRates, basename="staff_tax_rates")
urlpatterns = [
    path("shop/", Details.as_view()),
    *router.urls,
    path("tax-classes/", TaxClasses.as_view()),
]
