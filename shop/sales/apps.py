from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db import connections
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate


class SalesConfig(AppConfig):
    name = "shop.sales"

    def ready(self) -> None:
        post_migrate.connect(_fill_index, sender=self)


def _fill_index(using: str, **_: Any) -> None:
    """Not in a migration, since it takes today's code, which fits only today's tables."""
    executor = MigrationExecutor(connections[using])
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        # Models cannot be imported until the apps are loaded.
        import_module("shop.sales.index").refresh_missing()
