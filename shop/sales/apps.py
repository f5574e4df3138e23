from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from shop.core.migrating import is_up_to_date


class SalesConfig(AppConfig):
    name = "shop.sales"

    def ready(self) -> None:
        post_migrate.connect(_fill_index, sender=self)


def _fill_index(using: str, **_: Any) -> None:
    """Not in a migration, since it takes today's code, which fits only today's tables."""
    if is_up_to_date(using):
        # Models cannot be imported until the apps are loaded.
        import_module("shop.sales.index").refresh_missing()
