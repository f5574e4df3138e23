from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django_countries import countries
from unfold.admin import StackedInline
from unfold.forms import PaginationInlineFormSet
from unfold.widgets import UnfoldAdminSelect2MultipleWidget

from shop.core import money
from shop.core.admin_base import ShopAdmin
from shop.core.models import Shop
from shop.pricing.models import ShippingMethod, ShippingZone


class MethodInline(StackedInline):
    model = ShippingMethod
    verbose_name, verbose_name_plural = _("way to deliver"), _("ways to deliver")
    fields = [("name", "price"), ("min_days", "max_days"), ("per_kg", "max_grams"), "free_above"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShippingMethod]:
        return ShippingMethod.objects.filter(is_pickup=False)

    def get_extra(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if obj else 1


class PickupForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.is_pickup = True


class PickupFormSet(PaginationInlineFormSet):
    @classmethod
    def get_default_prefix(cls) -> str:
        return "pickups"


class PickupInline(StackedInline):
    model, form, formset = ShippingMethod, PickupForm, PickupFormSet
    verbose_name, verbose_name_plural = _("place to pick up"), _("places to pick up")
    extra = 0
    fields = [
        ("name", "price"),
        ("pickup_line1", "pickup_city"),
        ("pickup_region", "pickup_postcode"),
        "pickup_country",
        "pickup_instructions",
        ("min_days", "max_days"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShippingMethod]:
        return ShippingMethod.objects.filter(is_pickup=True)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "name":
            kwargs["help_text"] = _("Such as “Collect from our shop”.")
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(ShippingZone)
class ShippingZoneAdmin(ShopAdmin):
    inlines = [MethodInline, PickupInline]
    list_display = ["name", "places", "ways"]
    fieldsets = [
        (None, {"fields": ["name", "countries"]}),
        (
            _("Only a part of the country"),
            {
                "classes": ["collapse"],
                "description": _("Where zones overlap, the most specific one is used."),
                "fields": ["regions", "postcodes"],
            },
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShippingZone]:
        return ShippingZone.objects.prefetch_related("methods")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """The first zone is most likely the shop's own country."""
        home = str(Shop.current().country)
        if not home or ShippingZone.objects.exists():
            return {}
        return {"name": countries.name(home), "countries": [home]}

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return db_field.formfield(widget=UnfoldAdminSelect2MultipleWidget)

    @admin.display(description=_("places"))
    def places(self, zone: ShippingZone) -> str:
        return zone.where

    @admin.display(description=_("methods"))
    def ways(self, zone: ShippingZone) -> object:
        ways = "; ".join(f"{way}: {money.display(way.price)}" for way in zone.methods.all())
        return ways or _("None, so nothing ships there")
