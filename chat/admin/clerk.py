"""The owner's settings for the clerk, and what it has used and cost."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.admin.base import ModelAdmin, RecordAdmin
from chat.budgets import alerts, costs
from chat.conf import config
from chat.core import persona
from chat.models import Clerk, Day, Spend


@admin.register(Clerk)
class ClerkAdmin(ModelAdmin):
    readonly_fields = ["this_month"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_add_permission

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        voice = _("Empty a field to go back to its default.")
        prices = _(
            "Your provider's prices for a million tokens, in %s. "
            "A change applies from the next request on."
        )
        return [
            (_("Voice"), {"fields": ["name", "greeting", "instructions"], "description": voice}),
            (
                _("Token prices"),
                {
                    "fields": ["input_price", "cached_price", "output_price"],
                    "description": prices % config().currency,
                },
            ),
            (_("Spending"), {"fields": ["monthly_cap", "this_month"]}),
        ]

    @admin.display(description=gettext_lazy("spent this month"))
    def this_month(self, clerk: Clerk) -> str:
        notices = (f"{alerts.wording(alert)[0]}." for alert in alerts.current())
        return " · ".join([costs.display(costs.month_of(costs.today()).cost), *notices])

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect(f"{self.admin_site.name}:chat_clerk_change", 1)

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Clerk:
        clerk = Clerk.objects.first() or Clerk(pk=1)
        for name, usual in persona.default()._asdict().items():
            setattr(clerk, name, getattr(clerk, name) or str(usual))
        return clerk

    def save_model(self, request: HttpRequest, obj: Clerk, form: Any, change: bool) -> None:
        persona.save(obj)

    def response_change(self, request: HttpRequest, obj: Clerk) -> HttpResponse:
        self.message_user(request, _("The clerk's settings were saved."), "success")
        return redirect(request.path)


@admin.register(Day)
class DayAdmin(RecordAdmin):
    list_display = [
        "day",
        "turns",
        "requests",
        "input_tokens",
        "cached_tokens",
        "output_tokens",
        "price",
    ]
    list_display_links = None
    fields = list_display
    date_hierarchy = "day"
    ordering = ["-day"]

    has_delete_permission = RecordAdmin.has_add_permission

    @admin.display(description=gettext_lazy("cost"), ordering="cost")
    def price(self, day: Day) -> str:
        return costs.display(day.cost)


@admin.register(Spend)
class SpendAdmin(RecordAdmin):
    list_display = ["day", "scope", "tokens"]
    ordering = ["-day", "-tokens"]
