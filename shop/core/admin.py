from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import formats, timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminColorInputWidget, UnfoldAdminTextareaWidget

from shop.core import due
from shop.core.admin_actions import RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.models import DueWork, Shop


@admin.register(Shop)
class SellerAdmin(ShopAdmin):
    fieldsets = [
        (_("Storefront"), {"fields": ["name", "logo", "colour", "email"]}),
        (_("On invoices"), {"fields": ["legal_name", "address", "tax_number"]}),
        (_("Money"), {"fields": ["currency", "prices_include_tax", "bank_details"]}),
        (_("Returns"), {"fields": ["return_days", "withdrawal_days"]}),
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
        elif db_field.name in ("address", "bank_details"):
            kwargs["widget"] = UnfoldAdminTextareaWidget(attrs={"rows": 4})
        return super().formfield_for_dbfield(db_field, request, **kwargs)


def _retry(work: DueWork, values: dict[str, Any], by: object) -> list[str]:
    # A task that is running has a lease of up to this long, and must be left to finish.
    now = timezone.now()
    DueWork.objects.filter(pk=work.pk, due__gt=now + due.LEASE).update(due=now)
    return [str(_("It will be tried again within a few minutes."))]


@admin.register(DueWork)
class FailingWorkAdmin(ReadOnly, ShopAdmin):
    """A task's arguments never show: an email among them can hold a guest's link."""

    list_display = fields = ["task", "attempts", "next_try", "error"]
    ordering = ["-attempts", "pk"]
    row_actions = [RowAction("retry", _("Try again soon"), "core.change_duework", _retry)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[DueWork]:
        return DueWork.objects.filter(attempts__gt=0)

    @admin.display(description=_("next try"), ordering="due")
    def next_try(self, work: DueWork) -> str:
        return formats.localize(timezone.localtime(work.due))

    @admin.display(description=_("last error"))
    def error(self, work: DueWork) -> str:
        return Truncator(work.last_error).chars(300)
