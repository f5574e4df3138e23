from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from shop.core.admin_base import ShopAdmin
from shop.sales.models import Synonyms


@admin.register(Synonyms)
class SynonymsAdmin(ShopAdmin):
    """For whoever may change products, whose tags do the same one at a time."""

    search_fields = ["words"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("sales.change_product")

    has_view_permission = has_add_permission = has_delete_permission = has_change_permission
