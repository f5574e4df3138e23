from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from shop.core.admin_base import ShopAdmin
from shop.sales import stock_alerts
from shop.sales.models import StockAlert

MOST_WANTED = 10


@admin.register(StockAlert)
class StockAlertAdmin(ShopAdmin):
    list_display = ["variant", "email", "created"]
    list_before_template = "admin/sales/most_wanted.html"
    fields = ["variant", "email", "created"]
    search_fields = ["email", "variant__product__name", "variant__sku"]
    list_select_related = ["variant__product"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        wanted = {"wanted": stock_alerts.wanted()[:MOST_WANTED]}
        return super().changelist_view(request, (extra_context or {}) | wanted)
