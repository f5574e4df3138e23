"""Finding a developer's own settings module, and saying what is wrong with it."""

import os
import sys
from importlib import import_module
from pathlib import Path

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from shop.project import environment

VARIABLE = "DJANGO_SETTINGS_MODULE"
STOCK = "shop.project.settings"


def choose() -> str:
    """Name the settings for Django. A developer's are looked for in the current folder too."""
    environment.load(Path(".env"))
    # NumPy reads this as it loads. Its threads spin after each product, for longer than it took.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    name = os.environ[VARIABLE] = environment.text(VARIABLE, STOCK)
    if name != STOCK:
        # Last, so that a folder called `shop` or `chat` cannot take the place of the package.
        sys.path.append(str(Path.cwd()))
    return name


def load(name: str) -> None:
    if name.endswith(".py") or not all(part.isidentifier() for part in name.split(".")):
        raise ImproperlyConfigured(
            f"{VARIABLE} must name a module, as in my_settings: with no .py, and dots for slashes."
        )
    try:
        module = import_module(name)
    except ModuleNotFoundError as error:
        if not _is_missing(name, error):
            raise
        raise _not_found(VARIABLE, name) from None
    if not hasattr(module, "SHOP_GATEWAYS"):
        raise ImproperlyConfigured(f"{name} must start with: from {STOCK} import *")


def set_up() -> None:
    """`django.setup`, with a sentence for an app that is not there."""
    try:
        django.setup()
    except ModuleNotFoundError as error:
        if not (apps := [app for app in settings.INSTALLED_APPS if _is_missing(app, error)]):
            raise
        raise _not_found("INSTALLED_APPS", apps[0]) from None


def _not_found(setting: str, name: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"{setting} names {name}, which is not in the current folder or on Python's path. "
        "Check the spelling, and run the command in your project's folder."
    )


def _is_missing(path: str, error: ModuleNotFoundError) -> bool:
    """Whether it is the dotted path itself that was not found, and not something it imports."""
    return f"{path}.".startswith(f"{error.name}.")
