from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class CoreConfig(AppConfig):
    name = "shop.core"
    verbose_name = "Shop"

    def ready(self) -> None:
        # An app's `handlers` module subscribes it to what the apps below it announce.
        autodiscover_modules("handlers")
