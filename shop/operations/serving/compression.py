"""Pages, styles and scripts go compressed: on a real network, sending takes longer than making."""

from pathlib import Path
from typing import Any
from wsgiref.headers import Headers

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from starlette.middleware import gzip

from shop.operations.serving.edge import Application, Receive, Scope, Send


class Pages(GZipMiddleware):
    """Django's pads each answer at random, so that its length gives no secret in it away."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.streaming or not response.get("Content-Type", "").startswith("text/html"):
            return response
        return super().process_response(request, response)


def tag_weakly(headers: Headers, path: str, url: str) -> None:
    """A strong ETag would promise the same bytes from a file whether it is compressed or not."""
    stat = Path(path).stat()
    headers["ETag"] = f'W/"{int(stat.st_mtime):x}-{stat.st_size:x}"'


def of_static_files(application: Application) -> Application:
    """For the files that are served before Django sees the request."""

    async def in_lower_case(scope: Scope, receive: Receive, send: Send) -> None:
        """Django answers for a missing file, and Starlette overlooks its capitalised headers."""

        async def lowering(message: Any) -> None:
            if "headers" in message:
                message["headers"] = [(name.lower(), value) for name, value in message["headers"]]
            await send(message)

        await application(scope, receive, lowering)

    compressing = gzip.GZipMiddleware(in_lower_case, compresslevel=4)  # type: ignore[arg-type]

    async def run(scope: Scope, receive: Receive, send: Send) -> None:
        is_static = scope["path"].startswith(settings.STATIC_URL)
        await (compressing if is_static else application)(scope, receive, send)

    return run
