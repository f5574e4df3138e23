"""The tax report's file, and exemptions with the VAT numbers that orders bring."""

from datetime import date
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import BadRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminEmailInputWidget

from shop.accounts.models import User
from shop.core import exports
from shop.core.admin_base import ShopAdmin
from shop.core.errors import Invalid
from shop.core.models import Shop
from shop.orders import export, reports, vat_numbers
from shop.orders.reports import Period, Step
from shop.pricing.models import TaxExemption
from shop.pricing.tax import rules


def report_file(request: HttpRequest) -> StreamingHttpResponse:
    given = request.GET
    try:
        period = Period.of(
            *(date.fromisoformat(given[k]) if k in given else None for k in ("start", "end"))
        )
        rows = reports.tax(period, Step(given.get("step", Step.MONTH)).for_tax)
    except (ValueError, Invalid) as error:
        raise BadRequest from error
    return exports.download(request, export.taxes(rows), f"tax-{period.start}-{period.end}.csv")


class CustomerInput(forms.ModelChoiceField):
    """By email address, since a shop has too many customers to list."""

    widget = UnfoldAdminEmailInputWidget
    default_error_messages = {"invalid_choice": _("No account has that email address.")}

    def to_python(self, value: Any) -> Any:
        return super().to_python((value or "").strip().lower())


@admin.register(TaxExemption)
class TaxExemptionAdmin(ShopAdmin):
    list_display = ["customer", "what", "evidence", "created"]
    list_select_related = ["customer"]
    fields = ["customer", "vat_number", "country", "region", "evidence"]
    search_fields = ["customer__email", "vat_number"]
    search_help_text = _("Email or VAT number")
    list_before_template = "admin/pricing/vat_numbers.html"

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["customer"] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "customer":
            label = _("Customer's email")
            return CustomerInput(User.objects.all(), to_field_name="email", label=label)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        shown = {
            "waiting": vat_numbers.waiting() if self.has_add_permission(request) else [],
            "may_reverse_charge": rules.may_reverse_charge(Shop.current()),
        }
        return super().changelist_view(request, shown | (extra_context or {}))

    @admin.display(description=_("exemption"))
    def what(self, exemption: TaxExemption) -> str:
        return exemption.scope
