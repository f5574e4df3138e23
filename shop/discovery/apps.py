from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from shop.core.migrating import is_up_to_date


class DiscoveryConfig(AppConfig):
    name = "shop.discovery"

    def ready(self) -> None:
        post_migrate.connect(_tally, sender=self)


def _tally(using: str, **_: Any) -> None:
    if is_up_to_date(using):
        # Models cannot be imported until the apps are loaded.
        import_module("shop.reviews.ratings").refresh_missing()
        import_module("shop.discovery.purchases").catch_up()
