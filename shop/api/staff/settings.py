"""The seller's details and terms."""

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.staff import records
from shop.api.staff.records import RecordSerializer
from shop.core.models import Shop
from shop.core.serializers import Country

TAG = "shop settings"


class ShopSerializer(RecordSerializer):
    email = serializers.CharField(
        required=False, allow_blank=True, help_text="Replies and notices for staff go here."
    )
    country = Country(required=False, allow_blank=True, help_text="Where the business is.")

    tax_added_in = serializers.ListField(
        child=Country(), required=False, max_length=300, help_text="Though prices include tax."
    )

    class Meta:
        model = Shop
        fields = [
            *("name", "legal_name", "address", "tax_number", "email", "currency"),
            *("prices_include_tax", "return_days", "withdrawal_days", "bank_details"),
            *("return_address", "country", "charges_no_tax"),
            *("tax_added_in", "deducts_tax_from_exports", "cash_on_delivery_limit"),
            "delivery_days",
        ]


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
        """The seller's details, return and withdrawal periods, and ways to pay."""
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


urlpatterns = [path("shop/", Details.as_view())]
