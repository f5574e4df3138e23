"""The model's use by day."""

from django.contrib import admin
from django.http import HttpRequest

from chat.admin.base import ModelAdmin
from chat.models import Spend


@admin.register(Spend)
class SpendAdmin(ModelAdmin):
    list_display = ["day", "scope", "tokens"]
    ordering = ["-day", "-tokens"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Spend | None = None) -> bool:
        return False
