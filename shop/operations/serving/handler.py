"""Django's middleware and views, run on a bounded pool of threads.

Django's own ASGI handler starts a thread and a database connection for each request, without
bound, and hops between that thread and the loop for each middleware.
"""

import asyncio
import contextvars
import logging
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from io import BytesIO
from typing import IO, Any, TypeVar

from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.contrib import auth
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest, get_script_prefix
from django.db import close_old_connections
from django.http import FileResponse, HttpResponseBase, StreamingHttpResponse
from django.urls import set_script_prefix

from shop.operations.logs import route_of
from shop.operations.serving import bodies
from shop.operations.serving.edge import Event, Receive, Scope, Send

logger = logging.getLogger("shop.requests")

T = TypeVar("T")

THREADS = 16


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="requests")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:  # type: ignore[override]
        began = time.perf_counter()
        try:
            body = await bodies.read(scope, receive, lambda: self._on_pool(_may_upload, scope))
        except RequestAborted:
            return
        except bodies.Refused as refusal:
            _log(scope, None, refusal.status, began)
            await self.send_response(refusal.response(scope["path"]), send)
            return
        with body:
            request, response = await self._on_pool(self._respond, scope, body, send)
            _log(scope, request, response.status_code, began)
            if not response.streaming:
                await self.send_response(response, send)
            elif not response.closed:
                await self._stream(response, receive, send)

    async def _on_pool(self, job: Callable[..., T], *arguments: Any) -> T:
        # In a copy of the context, the language that one request activates cannot reach the next.
        context = contextvars.copy_context()
        run = sync_to_async(job, thread_sensitive=False, executor=self._threads, context=context)
        return await run(*arguments)

    def _respond(
        self, scope: Scope, body: IO[bytes], send: Send
    ) -> tuple[ASGIRequest | None, HttpResponseBase]:
        size = body.tell()
        body.seek(0)
        set_script_prefix(get_script_prefix(scope))
        signals.request_started.send(sender=type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        if request is None:
            assert refusal is not None
            return None, refusal
        if size:
            # A body sent in chunks declares no length, and DRF would take it for empty.
            request.META["CONTENT_LENGTH"] = str(size)
        response = self.get_response(request)
        if not isinstance(response, StreamingHttpResponse):
            response.close()
        elif response.is_async:
            close_old_connections()
        elif isinstance(response, FileResponse):
            close_old_connections()
            response.block_size = self.chunk_size
            response.streaming_content = self._chunks_of(response)
        else:
            self._stream_from_thread(response, send)
        return request, response

    def _chunks_of(self, response: FileResponse) -> AsyncIterator[bytes]:
        """A thread is taken for each read, so that a slow download holds none."""
        parts = iter(response)

        async def chunks() -> AsyncIterator[bytes]:
            while chunk := await self._on_pool(next, parts, b""):
                yield chunk

        return chunks()

    def _stream_from_thread(self, response: StreamingHttpResponse, send: Send) -> None:
        """A generator may read the database as it goes, so it stays on the thread of its view."""

        @async_to_sync
        async def pass_on(event: Event) -> None:
            async with asyncio.timeout(bodies.SILENCE_SECONDS):
                await send(event)

        cookies = [("Set-Cookie", each.OutputString()) for each in response.cookies.values()]
        headers = [(k.encode(), v.encode("latin-1")) for k, v in (*response.items(), *cookies)]
        part = bytearray()
        try:
            pass_on(
                {"type": "http.response.start", "status": response.status_code, "headers": headers}
            )
            for chunk in response:
                part += chunk
                if len(part) >= self.chunk_size:
                    pass_on({"type": "http.response.body", "body": bytes(part), "more_body": True})
                    part.clear()
            pass_on({"type": "http.response.body", "body": bytes(part)})
        finally:
            response.close()

    async def _stream(self, response: HttpResponseBase, receive: Receive, send: Send) -> None:
        """Until the stream ends, or the client leaves."""
        sending = asyncio.create_task(self.send_response(response, send))
        leaving = asyncio.ensure_future(receive())
        leaving.add_done_callback(lambda _: sending.cancel())
        try:
            await asyncio.wait([sending])
            if not sending.cancelled():
                sending.result()
        finally:
            leaving.cancel()
            await self._on_pool(response.close)


def _may_upload(scope: Scope) -> bool:
    if not scope["path"].startswith("/admin/"):
        return False
    request = ASGIRequest({**scope, "query_string": b""}, BytesIO())
    sessions = import_module(settings.SESSION_ENGINE)
    request.session = sessions.SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    try:
        return auth.get_user(request).is_staff
    finally:
        close_old_connections()


def _log(scope: Scope, request: ASGIRequest | None, status: int, began: float) -> None:
    if logger.isEnabledFor(logging.INFO) and (scope["path"], status) != ("/healthz", 200):
        fields = {
            "method": scope["method"],
            "route": route_of(request) if request else "",
            "status": status,
            "ms": round((time.perf_counter() - began) * 1000, 1),
            "client": (scope.get("client") or [""])[0],
        }
        logger.info("%(method)s %(route)s %(status)s in %(ms)s ms", fields, extra=fields)
