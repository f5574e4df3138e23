from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "shop.operations"

    def ready(self) -> None:
        # These import models, which cannot be done while this module loads.
        import_module("shop.operations.checks.deployment")
        import_module("shop.operations.checks.extensions")
