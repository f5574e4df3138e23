from pathlib import Path

from django.apps import AppConfig, apps

_package = Path(__file__).parent
#: The packages of the shop's own apps, and of those with models that it brings.
_STOCK = ("shop", "chat", "django", "allauth")


class TemplatesConfig(AppConfig):
    """Gives `templates/` a place in `INSTALLED_APPS`: after your apps, before those it restyles."""

    name = "shop"
    # The wheel has the folder inside the package, and a checkout has it beside.
    path = str(_package if (_package / "templates").is_dir() else _package.parent)


def added_with_models() -> list[str]:
    """The labels of the apps with models that a developer has added."""
    return [
        app.label
        for app in apps.get_app_configs()
        if app.name.partition(".")[0] not in _STOCK and any(app.get_models())
    ]
