from pathlib import Path

from django.apps import AppConfig

_package = Path(__file__).parent


class TemplatesConfig(AppConfig):
    """Gives `templates/` a place in `INSTALLED_APPS`: after your apps, before those it restyles."""

    name = "shop"
    # The wheel has the folder inside the package, and a checkout has it beside.
    path = str(_package if (_package / "templates").is_dir() else _package.parent)
