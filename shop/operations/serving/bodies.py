"""Reading a request's body, within its limits of size and time."""

import asyncio
from collections.abc import Awaitable, Callable
from tempfile import SpooledTemporaryFile
from typing import IO

from django.conf import settings
from django.core.exceptions import RequestAborted
from django.http import HttpResponse, JsonResponse
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from shop.operations.serving.edge import Receive, Scope

#: What staff may send to the admin at once. Everyone else has DATA_UPLOAD_MAX_MEMORY_SIZE.
UPLOAD_BYTES = 2**30
SILENCE_SECONDS = 60


class Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status, self.code, self.message = status, code, message

    def response(self, path: str) -> HttpResponse:
        if not path.startswith("/api/"):
            return HttpResponse(self.message, "text/plain; charset=utf-8", self.status)
        fault = {"code": self.code, "detail": self.message, "attr": None}
        return JsonResponse({"type": "client_error", "errors": [fault]}, status=self.status)


async def read(
    scope: Scope, receive: Receive, may_upload: Callable[[], Awaitable[bool]]
) -> IO[bytes]:
    """Django would write a body of any size to disk, whoever sent it, before it looked at it."""
    limit: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE

    async def admit(size: int) -> None:
        nonlocal limit
        if size > limit and limit < UPLOAD_BYTES and await may_upload():
            limit = UPLOAD_BYTES
        if size > limit:
            message = _("The request is too large. Send at most %s.") % filesizeformat(limit)
            raise Refused(413, "too_large", message)

    await admit(int(dict(scope["headers"]).get(b"content-length", 0)))
    body = SpooledTemporaryFile(settings.FILE_UPLOAD_MAX_MEMORY_SIZE)  # noqa: SIM115
    try:
        more = True
        while more:
            part, more = await _next_part(receive)
            await admit(body.tell() + len(part))
            body.write(part)
    except BaseException:
        body.close()
        raise
    return body


async def _next_part(receive: Receive) -> tuple[bytes, bool]:
    try:
        async with asyncio.timeout(SILENCE_SECONDS):
            event = await receive()
    except TimeoutError:
        raise Refused(408, "too_slow", _("The request stopped arriving. Send it again.")) from None
    if event["type"] == "http.disconnect":
        raise RequestAborted
    return event.get("body", b""), event.get("more_body", False)
