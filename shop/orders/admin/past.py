"""Past orders, which staff can only look at, and the number from which new ones go on."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from shop.core.admin import SellerAdmin
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.badges import status_column
from shop.orders import customers, order_numbers
from shop.orders.models import PastOrder
from shop.orders.past import search


@admin.register(PastOrder)
class PastOrderAdmin(ReadOnly, ShopAdmin):
    list_display = ["reference", "created", "name", status_column, "payment", "sum"]
    list_filter = ["status", "payment"]
    search_fields = ["email"]
    search_help_text = _("Number, email, name, product or SKU")
    page = "admin/orders/past_order.html"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("orders.view_order")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[PastOrder], search_term: str
    ) -> tuple[QuerySet[PastOrder], bool]:
        return search.matching(queryset, search_term), False

    def page_context(self, request: HttpRequest, row: PastOrder) -> dict[str, Any]:
        return {"order": row, "account": customers.holder(row.email)}

    @admin.display(description=_("total"))
    def sum(self, order: PastOrder) -> str:
        return order.shown_total


class NextNumberForm(ActionForm):
    number = forms.IntegerField(
        label=_("Next order number"), min_value=1, max_value=order_numbers.HIGHEST
    )

    def prepare(self) -> None:
        self.initial = {"number": order_numbers.upcoming()}

    def explain(self) -> Sequence[Any]:
        return [_("It must be above that of every order so far. Invoices keep their own numbers.")]


def _choose(shop: object, values: dict[str, Any], by: object) -> list[str]:
    order_numbers.choose(values["number"])
    return [_("The next order will be number %d.") % values["number"]]


SellerAdmin.row_actions = [
    *SellerAdmin.row_actions,
    RowAction("next-number", _("Next order number"), "core.change_shop", _choose, NextNumberForm),
]
