from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from shop.core.migrating import is_up_to_date


class OrdersConfig(AppConfig):
    name = "shop.orders"

    def ready(self) -> None:
        import_module("shop.orders.past.handlers")
        post_migrate.connect(_restore_next_number, sender=self)


def _restore_next_number(using: str, **_: Any) -> None:
    """On SQLite, Django alters a table by copying it, which sets its counter back."""
    if is_up_to_date(using):
        # Models cannot be imported until the apps are loaded.
        import_module("shop.orders.order_numbers").restore()
