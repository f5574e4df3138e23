from typing import Any

from django.apps import apps
from django.contrib import admin
from django.utils.module_loading import import_string

# Unfold's pages need its own base class, and the chat must not need Unfold.
ModelAdmin: Any = (
    import_string("unfold.admin.ModelAdmin") if apps.is_installed("unfold") else admin.ModelAdmin
)
