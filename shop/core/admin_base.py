"""What the apps' admin classes share."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from shop.core import money


class ReadOnly:
    """For ledgers and their inlines, which only the services write."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def money_column(attribute: str, *, sortable: bool = True) -> Callable[[Any, Any], str]:
    """A column that shows an amount as money: `total_ = money_column("total")`."""

    @admin.display(
        description=attribute.replace("_", " "), ordering=attribute if sortable else None
    )
    def column(_: Any, row: Any) -> str:
        amount = getattr(row, attribute)
        return "-" if amount is None else money.display(amount)

    return column
