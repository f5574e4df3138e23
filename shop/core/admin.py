from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.widgets import (
    UnfoldAdminColorInputWidget,
    UnfoldAdminSelect2MultipleWidget,
    UnfoldAdminTextareaWidget,
)

from shop.core.admin_base import ShopAdmin
from shop.core.models import Shop
from shop.core.pictures.forms import PictureInput


@admin.register(Shop)
class SellerAdmin(ShopAdmin):
    fieldsets = [
        (_("Storefront"), {"fields": ["name", "logo", "colour", "email"]}),
        (_("On invoices"), {"fields": ["legal_name", "address", "country", "tax_number"]}),
        (_("Money"), {"fields": ["currency", "bank_details", "cash_on_delivery_limit"]}),
        (
            _("Tax"),
            {
                "fields": [
                    *("prices_include_tax", "tax_added_in", "deducts_tax_from_exports"),
                    "charges_no_tax",
                ]
            },
        ),
        (
            _("Returns"),
            {"fields": ["return_days", "withdrawal_days", "delivery_days", "return_address"]},
        ),
    ]
    readonly_fields = ["currency"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:core_shop_change", self.find(request, Shop.current().pk).pk)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "colour":
            kwargs["widget"] = UnfoldAdminColorInputWidget
        elif db_field.name == "tax_added_in":
            return db_field.formfield(widget=UnfoldAdminSelect2MultipleWidget)
        elif db_field.name == "logo":
            kwargs["form_class"] = PictureInput
        elif db_field.name in ("address", "return_address", "bank_details"):
            kwargs["widget"] = UnfoldAdminTextareaWidget(attrs={"rows": 4})
        return super().formfield_for_dbfield(db_field, request, **kwargs)
