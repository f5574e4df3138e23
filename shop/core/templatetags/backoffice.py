"""For the admin's pages. Unfold loads every tag library as it is imported, so none imports it."""

from decimal import Decimal
from typing import Any
from uuid import uuid4

from django import template
from django.contrib import admin
from django.db.models import Model
from django.utils import formats

from shop.core import badges, money

register = template.Library()
register.filter("amount", money.display)
register.simple_tag(badges.status_column, name="status")


@register.filter
def percent(rate: Decimal) -> str:
    return f"{formats.number_format(Decimal(f'{rate.normalize():f}'))}%"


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
