"""For the admin's pages. Unfold loads every tag library as it is imported, so none imports it."""

from typing import Any
from uuid import uuid4

from django import template
from django.contrib import admin
from django.db.models import Model

from shop.core import badges, money, numbers

register = template.Library()
register.filter("amount", money.display)
register.filter("percent", numbers.percent)
register.simple_tag(badges.status_column, name="status")


@register.inclusion_tag("admin/parts/buttons.html", takes_context=True)
def buttons(context: template.Context, row: Model) -> dict[str, Any]:
    """The actions that this member of staff can take on a row. Each leads back to this page."""
    request = context["request"]
    owner: Any = admin.site.get_model_admin(type(row))
    actions = owner.actions_for(request, row) if owner.has_view_permission(request) else []
    return {
        "actions": [(action, action.url(row)) for action in actions],
        "here": request.get_full_path(),
        "once": uuid4().hex,
    }
