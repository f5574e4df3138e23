"""The usual slips in a developer's own project. Every command reports them."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.core import checks
from django.urls import NoReverseMatch, reverse
from django.utils.module_loading import import_string

from shop.payments import sources
from shop.payments.gateways import Gateway, Kind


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


@checks.register("gateways")
def gateway_classes(**_: Any) -> list[checks.CheckMessage]:
    # The shop's own are left alone, since Stripe's would load its SDK for every command.
    own = [path for path in settings.SHOP_GATEWAYS if not path.startswith("shop.")]
    return [
        checks.Error(f"SHOP_GATEWAYS names {path}: {fault}", id="shop.E003")
        for path in own
        if (fault := _fault_of_gateway(path))
    ]


@checks.register()
def pricing_and_checkout(**_: Any) -> list[checks.CheckMessage]:
    policy = "rates", "a class with a method `rates`"
    wanted = {
        "SHOP_TAX": ([settings.SHOP_TAX], *policy),
        "SHOP_SHIPPING": ([settings.SHOP_SHIPPING], *policy),
        "SHOP_FEES": (settings.SHOP_FEES, "__call__", "a function"),
        "SHOP_CHECKOUT_FORMS": (settings.SHOP_CHECKOUT_FORMS, "prefix", "a form with a `prefix`"),
    }
    return [
        checks.Error(f"{name} names {path}: {fault}", id="shop.E004")
        for name, (paths, attribute, kind) in wanted.items()
        for path in paths
        if (fault := _fault_of(path, attribute, kind))
    ]


def _fault_of(path: str, attribute: str, kind: str) -> str:
    try:
        return "" if getattr(import_string(path), attribute, None) else f"it must be {kind}."
    except ImportError as error:
        return str(error)


def _fault_of_gateway(path: str) -> str:
    try:
        gateway = import_string(path)()
    except (ImportError, TypeError) as error:
        return str(error)
    if not isinstance(gateway, Gateway):
        return "it must subclass shop.payments.gateways.Gateway."
    if getattr(gateway, "kind", None) not in list(Kind):
        return "give it a `kind`, which is Kind.CARD for any payment provider."
    name = getattr(gateway, "name", "")
    if not re.fullmatch(r"[-a-zA-Z0-9_]{1,20}", name):
        return "give it a `name` of up to 20 letters, digits, - and _."
    if gateway.kind not in (Kind.CARD, Kind.DEPOSIT) and name != gateway.kind:
        return "staff could not mark its payments as paid. Give it Kind.CARD."
    if name in (*Kind, sources.SAVED) and name != gateway.kind:
        return f"its name, {name}, means another way to pay."
    return ""


def _files(app: AppConfig) -> Iterator[Path]:
    for folder in ("templates", "static"):
        found = Path(app.path, folder).rglob("*")
        yield from (path.relative_to(app.path) for path in found if path.is_file())
