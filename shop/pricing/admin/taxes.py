from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.core.errors import ShopError
from shop.core.numbers import percent
from shop.pricing.models import TaxRate, counted_tax_classes
from shop.sales import tax_classes
from shop.sales.models import BUILT_IN_TAX_CLASSES, Product, TaxClass


class TaxClassForm(forms.ModelForm):
    name = forms.CharField(
        label=_("Name"),
        max_length=50,
        widget=UnfoldAdminTextInputWidget,
        help_text=_("Such as “books”. Then give it a rate under Tax."),
    )

    def clean_name(self) -> str:
        try:
            return tax_classes.new_name(self.cleaned_data["name"])
        except ShopError as refusal:
            raise forms.ValidationError(refusal.message) from None


@admin.register(TaxClass)
class TaxClassAdmin(ShopAdmin):
    """A class is never renamed, since products, rates and orders hold its name."""

    form = TaxClassForm
    list_display = ["name", "rate_count", "product_count"]
    actions = None

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(self.admin_site.get_model_admin(TaxRate).has_view_permission(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("pricing.add_taxrate")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        built_in = obj and obj.name in BUILT_IN_TAX_CLASSES
        return request.user.has_perm("pricing.delete_taxrate") and not built_in

    def get_queryset(self, request: HttpRequest) -> QuerySet[TaxClass]:
        return counted_tax_classes()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        names = [each.name for each in objs]
        users = [
            f"{capfirst(model._meta.verbose_name)}: {row}"
            for model in (TaxRate, Product)
            for row in model.objects.filter(tax_class__in=names)[:20]
        ]
        return names, {}, set(), users

    @admin.display(description=_("tax rates"))
    def rate_count(self, row: Any) -> object:
        return row.rates or badge("pending" if row.products else "", _("No rate, so not taxed"))

    @admin.display(description=_("products"))
    def product_count(self, row: Any) -> str:
        url = reverse("admin:sales_product_changelist", query={"tax_class": row.name})
        return format_html('<a class="text-link" href="{}">{}</a>', url, row.products)


@admin.register(TaxRate)
class TaxRateAdmin(ShopAdmin):
    list_display = ["country", "region", "tax_class", "rate", "on_shipping"]
    list_filter = ["tax_class"]
    search_fields = ["=country", "=region"]
    search_help_text = _("A country's or region's code")

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        choices = db_field.get_choices(blank_choice=[("", _("Choose a country"))])
        return super().formfield_for_choice_field(db_field, request, choices=choices, **kwargs)

    @admin.display(description=_("rate"), ordering="percent")
    def rate(self, rate: TaxRate) -> str:
        return percent(rate.percent)
