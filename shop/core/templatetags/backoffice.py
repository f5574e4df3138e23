"""For the admin's pages."""

from decimal import Decimal
from typing import Any
from uuid import uuid4

from django import template
from django.contrib import admin
from django.db.models import Model
from django.utils import formats
from django.utils.module_loading import import_string

from shop.core import money

register = template.Library()
register.filter("amount", money.display)


@register.filter
def percent(rate: Decimal) -> str:
    return f"{formats.number_format(Decimal(f'{rate.normalize():f}'))}%"


@register.simple_tag
def status(row: Any) -> str:
    return str(import_string("shop.core.admin_base.status_column")(row))


@register.inclusion_tag("admin/parts/buttons.html", takes_context=True)
def buttons(context: template.Context, row: Model) -> dict[str, Any]:
    """The actions that this member of staff can take on a row. Each leads back to this page."""
    request = context["request"]
    owner = admin.site.get_model_admin(type(row))
    actions = owner.actions_for(request, row) if owner.has_view_permission(request) else []
    return {
        "actions": [(action, action.url(row)) for action in actions],
        "here": request.get_full_path(),
        "once": uuid4().hex,
    }
