from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "shop.project"

    def ready(self) -> None:
        import_module("shop.project.checks")
