"""Limits of size and time on a request's body.

Django would write a body of any size to disk, whoever sent it, before it looked at it.
"""

import asyncio
import re
from importlib import import_module
from tempfile import SpooledTemporaryFile
from typing import IO

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from shop.core.pictures import checks
from shop.operations.serving.edge import Application, Event, Receive, Scope, Send

#: What staff may send to the admin at once. Everyone else has DATA_UPLOAD_MAX_MEMORY_SIZE.
UPLOAD_BYTES = 2**30
#: Where anyone may send a photo. A form's other parts need a little room beside it.
PHOTO_PATHS = re.compile(r"/chat/photos/[^/]+/|/returns/\d+/photos/")
PHOTO_BYTES = checks.MAX_BYTES + 2**14
SILENCE_SECONDS = 60
_PART_BYTES = 2**18


class Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status, self.code, self.message = status, code, message

    def response(self, path: str) -> Response:
        if not path.startswith("/api/"):
            return PlainTextResponse(self.message, self.status)
        fault = {"code": self.code, "detail": self.message, "attr": None}
        return JSONResponse({"type": "client_error", "errors": [fault]}, self.status)


def limited(application: Application) -> Application:
    """The application is called once the whole body is here, so a slow sender holds no thread."""

    async def run(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        with SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE) as body:
            try:
                await _read(request, body)
            except Refused as refusal:
                await refusal.response(scope["path"])(scope, receive, send)
            except ClientDisconnect:
                pass
            else:
                await application(_with_length(scope, body.tell()), _replay(body, receive), send)

    return run


async def _read(request: Request, body: IO[bytes]) -> None:
    limit: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if PHOTO_PATHS.fullmatch(request["path"]):
        limit = PHOTO_BYTES

    async def admit(size: int) -> None:
        nonlocal limit
        if size > limit and limit < UPLOAD_BYTES and await _may_upload(request):
            limit = UPLOAD_BYTES
        if size > limit:
            message = _("The request is too large. Send at most %s.") % filesizeformat(limit)
            raise Refused(413, "too_large", message)

    await admit(int(request.headers.get("content-length", 0)))
    parts = request.stream()
    try:
        while part := await asyncio.wait_for(anext(parts), SILENCE_SECONDS):
            await admit(body.tell() + len(part))
            body.write(part)
    except TimeoutError:
        raise Refused(408, "too_slow", _("The request stopped arriving. Send it again.")) from None


async def _may_upload(request: Request) -> bool:
    if not request["path"].startswith("/admin/"):
        return False
    visit, sessions = HttpRequest(), import_module(settings.SESSION_ENGINE)
    visit.session = sessions.SessionStore(request.cookies.get(settings.SESSION_COOKIE_NAME))
    return bool((await database_sync_to_async(auth.get_user)(visit)).is_staff)


def _with_length(scope: Scope, size: int) -> Scope:
    """A body sent in chunks declares no length, and DRF would take it for empty."""
    others = [header for header in scope["headers"] if header[0] != b"content-length"]
    return {**scope, "headers": [*others, (b"content-length", b"%d" % size)]}


def _replay(body: IO[bytes], receive: Receive) -> Receive:
    body.seek(0)

    async def again() -> Event:
        if body.closed:
            return await receive()
        part = body.read(_PART_BYTES)
        if more := len(part) == _PART_BYTES:
            await asyncio.sleep(0)  # Or copying a large upload would hold up the loop.
        else:
            body.close()
        return {"type": "http.request", "body": part, "more_body": more}

    return again
