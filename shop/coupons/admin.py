from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.coupons import services
from shop.coupons.models import Coupon
from shop.coupons.offers import SCOPES


@admin.register(Coupon)
class CouponAdmin(ShopAdmin):
    fieldsets = [
        (
            _("What it gives"),
            {
                "fields": ["code", "kind", ("percent", "cap"), "amount", "minimum_spend"],
                "description": _("Fill in the percent or the amount. Free shipping needs neither."),
            },
        ),
        (_("Who can use it"), {"fields": ["is_active", "is_public", "stackable"]}),
        (_("Limits"), {"fields": ["starts", "ends", "total_limit", "customer_limit"]}),
        (
            _("What it covers"),
            {
                "fields": SCOPES,
                "description": _("With no products and no categories, it covers everything."),
            },
        ),
    ]
    autocomplete_fields = SCOPES
    list_display = ["code", "gives", "state", "times_used", "ends", "is_public"]
    list_filter = ["is_active", "is_public", "kind"]
    search_fields = ["code"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Coupon]:
        return services.counted()

    @admin.display(description=_("gives"))
    def gives(self, coupon: Coupon) -> str:
        return coupon.summary

    @admin.display(description=_("used"), ordering="used")
    def times_used(self, coupon: Any) -> str:
        limit = coupon.total_limit
        return str(coupon.used) if limit is None else f"{coupon.used} / {limit}"

    @admin.display(description=_("status"))
    def state(self, coupon: Any) -> str:
        now = timezone.now()
        if not coupon.is_active:
            return badge("", _("Off"))
        if coupon.ends and coupon.ends <= now:
            return badge("", _("Expired"))
        if coupon.total_limit is not None and coupon.used >= coupon.total_limit:
            return badge("", _("Used up"))
        if coupon.starts and coupon.starts > now:
            return badge("pending", _("Scheduled"))
        return badge("running", _("Running"))
