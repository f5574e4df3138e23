"""The server's own addresses, and its pages for a request that failed."""

import shutil
import sys
from datetime import datetime
from pathlib import PurePosixPath

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.storage import default_storage
from django.db import Error, connection
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
)
from django.template.loader import render_to_string
from django.views import defaults
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import last_modified, require_safe

from shop.core import outages, streaming

LEAST_FREE_BYTES = 2**20
NO_FILE = (OSError, ValueError, SuspiciousFileOperation)


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Only the database and the disk count: the shop sells without Redis, Celery or a model."""
    if shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES:
        return JsonResponse({"status": "disk full"}, status=503)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


def server_error(request: HttpRequest) -> HttpResponse:
    status = 503 if outages.behind(sys.exception()) else 500
    return HttpResponse(render_to_string("500.html"), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django takes a session that it cannot save for one that was deleted meanwhile."""
    if outages.behind(exception):
        return server_error(request)
    return defaults.bad_request(request, exception)


def _changed(request: HttpRequest, path: str) -> datetime | None:
    """Raises `Http404` unless the storage has this file, and gives it an address here."""
    try:
        if default_storage.url(path).startswith(settings.MEDIA_URL) and default_storage.exists(
            path
        ):
            return default_storage.get_modified_time(path)
    except NotImplementedError:
        return None
    except NO_FILE:
        pass
    raise Http404


@require_safe
@cache_control(public=True, max_age=3600)
@last_modified(_changed)
def media(request: HttpRequest, path: str) -> HttpResponseBase:
    """Uploads in a storage that has no addresses of its own. All of them are public."""
    try:
        file = default_storage.open(path)
    except NO_FILE:
        raise Http404 from None
    response = FileResponse(file, filename=PurePosixPath(path).name)
    response.streaming_content = streaming.content(request, file.chunks())
    # An upload that is opened by itself must not run as a page of this site.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response
