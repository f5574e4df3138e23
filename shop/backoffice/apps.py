from importlib import import_module

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate

from shop.backoffice import naming


class BackofficeConfig(AppConfig):
    name = "shop.backoffice"

    def ready(self) -> None:
        naming.mark()
        # These import models, which cannot be done while this module loads.
        import_module("shop.backoffice.contact")
        import_module("shop.backoffice.failing_jobs")
        import_module("shop.backoffice.invitations")
        import_module("shop.backoffice.news")
        import_module("shop.backoffice.order_buttons")
        roles = import_module("shop.backoffice.roles")
        post_migrate.connect(roles.create_for_new_shop, sender=apps.get_app_config("accounts"))
