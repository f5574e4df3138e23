"""Returns, exchanges and withdrawals. `shop.actions` gives them their buttons."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import truncatechars
from django.utils.translation import gettext_lazy as _

from shop.core.admin_base import ReadOnly, ShopAdmin, money_column
from shop.core.badges import status_column
from shop.orders import search
from shop.orders.admin.orders import order_link
from shop.orders.models import Order
from shop.refunds.models import Return


@admin.register(Return)
class ReturnAdmin(ReadOnly, ShopAdmin):
    list_display = ["title", "created", "for_order", "contents", status_column, "sum"]
    list_filter = ["status", "kind"]
    search_fields = ["order__email"]
    search_help_text = _("The order's number, email or name")
    page = "admin/refunds/return.html"
    sum = money_column("refund")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Return]:
        return Return.objects.prefetch_related("items__line")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Return], search_term: str
    ) -> tuple[QuerySet[Return], bool]:
        orders = search.matching(Order.objects.all(), search_term)
        return queryset.filter(order__in=orders) if search_term else queryset, False

    @admin.display(description=_("request"), ordering="pk")
    def title(self, row: Return) -> str:
        return str(row)

    @admin.display(description=_("order"), ordering="order")
    def for_order(self, row: Return) -> str:
        return order_link(row.order_id)

    @admin.display(description=_("items"))
    def contents(self, row: Return) -> str:
        return truncatechars(", ".join(map(str, row.items.all())), 80)
