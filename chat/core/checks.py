"""System checks for what keeps the chat from working on a site that has just added it."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.contrib.staticfiles.storage import ManifestFilesMixin, staticfiles_storage
from django.core import checks
from drf_spectacular.openapi import AutoSchema
from rest_framework.settings import api_settings


@checks.register("clerk")
def set_up(**kwargs: Any) -> list[checks.CheckMessage]:
    return list(_faults())


def _faults() -> Iterator[checks.CheckMessage]:
    default: Any = api_settings.DEFAULT_SCHEMA_CLASS
    if not (isinstance(default, type) and issubclass(default, AutoSchema)):
        yield checks.Warning(
            "The clerk makes tools only of views that drf-spectacular can describe.",
            hint="Set REST_FRAMEWORK['DEFAULT_SCHEMA_CLASS'] to "
            "'drf_spectacular.openapi.AutoSchema'.",
            id="chat.W001",
        )
    project = (settings.WSGI_APPLICATION or "").rpartition(".wsgi.")[0]
    if project and not (getattr(settings, "ASGI_APPLICATION", "") or find_spec(f"{project}.asgi")):
        yield checks.Warning(
            f"The chat's websocket needs ASGI, and there is no {project}/asgi.py.",
            hint="Write one that sets application = with_clerk(get_asgi_application()).",
            id="chat.W002",
        )
    if not settings.DEBUG and settings.STATIC_ROOT and _manifest_lacks_the_chat():
        yield checks.Warning(
            "The manifest of static files lacks the chat's, so a page with the chat will fail.",
            hint="Run manage.py collectstatic.",
            id="chat.W003",
        )


def _manifest_lacks_the_chat() -> bool:
    """With no manifest at all, the site is not deployed yet."""
    if not isinstance(staticfiles_storage, ManifestFilesMixin):
        return False
    collected = staticfiles_storage.hashed_files
    return bool(collected) and "chat/widget.js" not in collected
