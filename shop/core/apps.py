from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _

from shop.core import trigrams


class CoreConfig(AppConfig):
    name = "shop.core"
    verbose_name = _("Shop")

    def ready(self) -> None:
        # An app's `handlers` module subscribes it to what the apps below it announce.
        autodiscover_modules("handlers")
        pre_migrate.connect(trigrams.drop, sender=self)
        post_migrate.connect(trigrams.build, sender=self)
