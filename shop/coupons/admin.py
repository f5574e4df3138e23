from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from shop.core.admin_base import ShopAdmin
from shop.core.badges import badge
from shop.core.site_url import absolute_url
from shop.coupons import naming, services
from shop.coupons.forms import CouponForm
from shop.coupons.models import Coupon
from shop.coupons.offers import GET_SCOPES, SCOPES


@admin.register(Coupon)
class CouponAdmin(ShopAdmin):
    form = CouponForm
    fieldsets = [
        (None, {"fields": ["is_automatic", "code", "name"]}),
        (
            _("What it gives"),
            {
                "fields": [
                    *("kind", "buy_quantity", "get_quantity", "percent", "cap", "amount"),
                    *("order_limit", "minimum_spend"),
                ]
            },
        ),
        (
            _("Applies to"),
            {
                "fields": SCOPES,
                "description": _(
                    "With no products and no categories, it applies to everything but gift cards. "
                    "For buy X, get Y, these are what the customer buys."
                ),
            },
        ),
        (
            _("Customer gets"),
            {
                "fields": GET_SCOPES,
                "classes": ["customer-gets"],
                "description": _(
                    "Leave both empty for the same items as they buy. The customer adds the item "
                    "to the cart, which reminds them to."
                ),
            },
        ),
        (
            _("Uses and combinations"),
            {"fields": [("total_limit", "customer_limit"), "stackable", "is_public"]},
        ),
        (_("Active dates"), {"fields": ["starts", "ends", "is_active"]}),
    ]
    autocomplete_fields = [*SCOPES, *GET_SCOPES]
    readonly_fields = ["in_short", "link"]
    list_display = ["title", "gives", "method", "state", "times_used", "ends"]
    list_filter = ["is_active", "is_automatic", "is_public", "kind"]
    search_fields = ["code", "name"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if not obj:
            return self.fieldsets
        summary = ["in_short"] if obj.is_automatic else self.readonly_fields
        return [(None, {"fields": summary}), *self.fieldsets]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Coupon]:
        return services.counted()

    @admin.display(description=_("discount"))
    def title(self, coupon: Coupon) -> str:
        return str(coupon)

    @admin.display(description=_("method"), ordering="is_automatic")
    def method(self, coupon: Coupon) -> str:
        return str(_("Automatic") if coupon.is_automatic else _("Code"))

    @admin.display(description=_("summary"))
    def in_short(self, coupon: Coupon) -> str:
        return f"{coupon.summary}. {naming.coverage(coupon, naming.named_by([coupon]))}"

    @admin.display(description=_("link that applies it"))
    def link(self, coupon: Coupon) -> str:
        return absolute_url(f"/discount/{coupon.code}")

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
