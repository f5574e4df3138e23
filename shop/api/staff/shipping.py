"""Where the shop ships to, and at what price."""

from rest_framework import serializers
from rest_framework.routers import SimpleRouter

from shop.api.staff.records import RecordSerializer
from shop.api.staff.settings import TAG
from shop.api.staff.tables import TableViewSet
from shop.core.serializers import Country, Id
from shop.pricing.models import ShippingMethod, ShippingZone


class ShippingZoneSerializer(RecordSerializer):
    countries = serializers.ListField(
        child=Country(),
        required=False,
        max_length=300,
        help_text="Empty: every country that is in no other zone.",
    )

    class Meta:
        model = ShippingZone
        fields = ["id", "name", "countries", "regions", "postcodes"]


class ShippingMethodSerializer(RecordSerializer):
    zone = Id(source="zone_id")
    zone_name = serializers.CharField(source="zone", read_only=True)
    pickup_country = Country(required=False, allow_blank=True)

    class Meta:
        model = ShippingMethod
        fields = [
            *("id", "zone", "zone_name", "name", "price", "per_kg", "max_grams", "free_above"),
            *("min_days", "max_days", "is_pickup", "pickup_instructions"),
            *(f"pickup_{name}" for name in ShippingMethod.PLACE),
        ]


class ShippingZones(TableViewSet):
    tag = TAG
    queryset = ShippingZone.objects.all()
    serializer_class = ShippingZoneSerializer
    words = {
        "list": [
            "Shipping zones",
            "The countries, regions and postcodes that the shop ships to.",
            "which countries have we set up for shipping?",
        ],
        "retrieve": ["Show shipping zone", "One shipping zone."],
        "create": [
            "Create shipping zone",
            "Create a group of countries, or a part of one. It needs a method to be served.",
            "start shipping to Europe",
            "open a new delivery region",
        ],
        "update": [
            "Change shipping zone",
            "Rename a zone, or replace its places.",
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
            "Add a way to ship to a zone: flat, by weight or free above an amount. Or pick-up.",
            "offer express delivery for 15",
            "add a next-day option",
            "let customers collect from the shop",
        ],
        "update": [
            "Change shipping method",
            "Change a shipping method's name, prices, days or limits.",
            "make shipping free above 75",
            "change what standard delivery costs",
        ],
        "delete": ["Delete shipping method", "Stop offering a shipping method."],
    }


router = SimpleRouter(use_regex_path=False)
router.register("shipping-zones", ShippingZones, basename="staff_shipping_zones")
router.register("shipping-methods", ShippingMethods, basename="staff_shipping_methods")
urlpatterns = router.urls
