from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.utils.module_loading import import_string

# Unfold's pages need its own base class, and the chat must not need Unfold.
ModelAdmin: Any = (
    import_string("unfold.admin.ModelAdmin") if apps.is_installed("unfold") else admin.ModelAdmin
)


class RecordAdmin(ModelAdmin):
    """For rows that only the chat writes."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_add_permission
