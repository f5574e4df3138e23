from django.apps import AppConfig
from django.core import checks

from shop.api.checks import routes_are_reachable


class ApiConfig(AppConfig):
    name = "shop.api"

    def ready(self) -> None:
        checks.register(routes_are_reachable, checks.Tags.urls)
