from importlib import import_module

from django.apps import AppConfig
from django.core import checks


class OperationsConfig(AppConfig):
    name = "shop.operations"

    def ready(self) -> None:
        # It imports models, which cannot be done while this module loads.
        checks.register(import_module("shop.operations.checks").deployment, deploy=True)
