from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext_lazy as _
from django_countries import countries
from unfold.admin import StackedInline
from unfold.widgets import UnfoldAdminSelect2MultipleWidget

from shop.core import money
from shop.core.admin_base import ShopAdmin
from shop.pricing.models import ShippingMethod, ShippingZone


class MethodInline(StackedInline):
    model = ShippingMethod
    extra = 0
    min_num = 1
    fields = ["name", ("price", "per_kg"), ("free_above", "max_grams")]


@admin.register(ShippingZone)
class ShippingZoneAdmin(ShopAdmin):
    inlines = [MethodInline]
    list_display = ["name", "where", "ways"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[ShippingZone]:
        return ShippingZone.objects.prefetch_related("methods")

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return db_field.formfield(widget=UnfoldAdminSelect2MultipleWidget)

    @admin.display(description=_("countries"))
    def where(self, zone: ShippingZone) -> object:
        names = ", ".join(str(countries.name(code)) for code in zone.countries)
        return truncatechars(names, 80) or _("Everywhere else")

    @admin.display(description=_("methods"))
    def ways(self, zone: ShippingZone) -> str:
        return "; ".join(f"{way}: {money.display(way.price)}" for way in zone.methods.all())
