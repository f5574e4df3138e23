"""The usual slips in a developer's own project. Every command reports them."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.core import checks
from django.urls import NoReverseMatch, reverse


@checks.register(checks.Tags.urls)
def root_urls(**_: Any) -> list[checks.CheckMessage]:
    name = settings.ROOT_URLCONF
    try:
        reverse("cart")
    except NoReverseMatch:
        hint = 'End its urlpatterns with path("", include("shop.project.urls")).'
        return [checks.Error(f"{name} leaves out the shop's URLs.", hint, id="shop.E002")]
    if not hasattr(import_module(name), "handler500"):
        hint = "Add: from shop.project.urls import handler400, handler500"
        return [checks.Warning(f"{name} leaves out the shop's error pages.", hint, id="shop.W001")]
    return []


@checks.register(checks.Tags.templates)
def order_of_apps(**_: Any) -> list[checks.CheckMessage]:
    listed = list(apps.get_app_configs())
    ours = [app for app in listed if app.name.partition(".")[0] in ("shop", "chat")]
    return [
        checks.Warning(
            f"The {file} of {app.name} is not used, because the shop's own comes first.",
            f'List the app first: INSTALLED_APPS.insert(0, "{app.name}").',
            id="shop.W002",
        )
        for app in listed[listed.index(ours[-1]) + 1 :]
        for file in _files(app)
        if any(Path(each.path, file).exists() for each in ours)
    ]


def _files(app: AppConfig) -> Iterator[Path]:
    for folder in ("templates", "static"):
        found = Path(app.path, folder).rglob("*")
        yield from (path.relative_to(app.path) for path in found if path.is_file())
