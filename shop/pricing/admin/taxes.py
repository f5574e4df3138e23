from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import truncatechars
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_countries import countries
from unfold.widgets import (
    UnfoldAdminFileFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextareaWidget,
    UnfoldAdminTextInputWidget,
    UnfoldBooleanWidget,
)

from shop.core.admin_actions import asked_way_back
from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.core.errors import ShopError
from shop.core.numbers import percent
from shop.core.sheets import BadFile, on_disk
from shop.pricing import readiness
from shop.pricing.models import TaxRate, counted_tax_classes
from shop.pricing.models.taxes import rates_found
from shop.pricing.tax import importing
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


class TaxRateForm(forms.ModelForm):
    """Every country is a choice of its own, so that nobody taxes the world by leaving it out."""

    country = forms.ChoiceField(
        label=_("Country"),
        choices=lambda: [("", _("Choose a country")), *countries, ("*", _("Every country"))],
        widget=UnfoldAdminSelectWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["country"] = str(self.instance.country) or "*"
        if "priority" in self.fields:
            self.fields["priority"].required = False

    def clean_country(self) -> str:
        return str(self.cleaned_data["country"]).strip("*")

    def clean_priority(self) -> int:
        given: int | None = self.cleaned_data["priority"]
        return 1 if given is None else given


class ImportForm(forms.Form):
    file = forms.FileField(label=_("File"), widget=UnfoldAdminFileFieldWidget)
    replace = forms.BooleanField(
        label=_("Delete the other rates of the countries and regions in the file"),
        required=False,
        widget=UnfoldBooleanWidget,
    )


@admin.register(TaxRate)
class TaxRateAdmin(ShopAdmin):
    form = TaxRateForm
    fieldsets = [
        (
            None,
            {"fields": ["country", "region", "percent", "name", "tax_class", "on_shipping"]},
        ),
        (_("Only in some places"), {"fields": ["postcodes", "cities"]}),
        (_("With other taxes"), {"fields": ["priority", "compound"]}),
    ]
    list_display = ["country_name", "region", "area", "tax_class", "name", "rate", "priority"]
    list_display += ["on_shipping"]
    list_filter = ["tax_class"]
    ordering = ["country", "region", "pk"]
    search_fields = ["name"]
    search_help_text = _("A country's or region's code, a postcode, a city or a name")
    list_before_template = "admin/pricing/rate_tools.html"

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in ("postcodes", "cities"):
            kwargs["widget"] = UnfoldAdminTextareaWidget(attrs={"rows": 2})
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return rates_found(queryset, search_term), False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.import_view)
        return [path("import/", view, name="pricing_taxrate_import"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        shown = {
            "may_import": request.user.has_perms(importing.PERMISSIONS),
            "untaxed": [countries.name(code) for code in readiness.untaxed_countries()],
        }
        return super().changelist_view(request, shown | (extra_context or {}))

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not request.user.has_perms(importing.PERMISSIONS):
            raise PermissionDenied
        form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
        context = {"title": _("Import tax rates"), "opts": self.opts, "form": form}
        if form.is_valid():
            try:
                with on_disk(form.cleaned_data["file"]) as file:
                    outcome = importing.import_rates(file, replace=form.cleaned_data["replace"])
            except BadFile as bad:
                context["faults"] = bad.faults
            else:
                messages.success(request, str(outcome))
                for note in outcome.notes:
                    messages.warning(request, note)
                return redirect(asked_way_back(request) or "admin:pricing_taxrate_changelist")
        context |= self.admin_site.each_context(request)
        return TemplateResponse(request, "admin/pricing/import.html", context)

    @admin.display(description=_("country"), ordering="country")
    def country_name(self, rate: TaxRate) -> object:
        return countries.name(rate.country) or _("Every country")

    @admin.display(description=_("postcodes and cities"))
    def area(self, rate: TaxRate) -> str:
        return truncatechars(" · ".join(filter(None, [rate.postcodes, rate.cities])), 50)

    @admin.display(description=_("rate"), ordering="percent")
    def rate(self, rate: TaxRate) -> str:
        return (
            f"{percent(rate.percent)} ({_('compound')})" if rate.compound else percent(rate.percent)
        )
