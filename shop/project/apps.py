from importlib import import_module

from django.apps import AppConfig, apps
from django.core import checks
from django.db.models.signals import post_migrate

from shop.project import naming


class ProjectConfig(AppConfig):
    name = "shop.project"

    def ready(self) -> None:
        naming.mark()
        # These import models, which cannot be done while this module loads.
        checks.register(import_module("shop.project.checks").deployment, deploy=True)
        import_module("shop.project.failing_work")
        roles = import_module("shop.project.roles")
        post_migrate.connect(roles.create_for_new_shop, sender=apps.get_app_config("accounts"))
