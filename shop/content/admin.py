from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminTextareaWidget

from shop.content.models import Policy
from shop.core.admin_base import ShopAdmin


@admin.register(Policy)
class PolicyAdmin(ShopAdmin):
    list_display = ["title", "slug", "is_published"]
    prepopulated_fields = {"slug": ["title"]}
    search_fields = ["title", "body"]

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        tall = UnfoldAdminTextareaWidget(attrs={"rows": 22})
        return super().get_form(request, obj, widgets={"body": tall}, **kwargs)
