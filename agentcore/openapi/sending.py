"""Carries requests over the network, and fetches documents."""

from __future__ import annotations

import asyncio
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

from agentcore.errors import SourceError
from agentcore.http import Request, Response
from agentcore.loop_local import LoopLocal
from agentcore.openapi.credentials import Credentials

if TYPE_CHECKING:
    import ssl
    from collections.abc import Mapping

    import httpx2

MAX_RESPONSE_BYTES = 20_000_000
MAX_DOCUMENT_BYTES = 100_000_000
MAX_REDIRECTS = 5


class Undelivered(Exception):
    """No whole response came. The message holds no address, since a query may hold a key."""


class HttpSender:
    """Sends to one address, with one source's credentials.

    It uses a bare transport. A client would log each URL, key and all, and would keep one
    user's cookies for the next.
    """

    def __init__(self, base_url: str, credentials: Credentials, timeout: float) -> None:
        self._base_url, self._credentials, self._timeout = (
            base_url.rstrip("/"),
            credentials,
            timeout,
        )
        self._transport = LoopLocal(self._connect, lambda transport: transport.aclose())

    async def __call__(self, request: Request) -> Response:
        if not self._base_url:
            raise SourceError("The document names no server. Pass base_url to from_openapi.")
        query = "&".join(filter(None, (request.query, urlencode(self._credentials.query))))
        url = self._base_url + request.path + (f"?{query}" if query else "")
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._exchange(request, url)
            if request.method != "GET" or not (
                url := _redirect(url, response.status, response.headers)
            ):
                break
        return response

    async def _exchange(self, request: Request, url: str) -> Response:
        import httpx2

        headers = httpx2.Headers(
            {"Accept": "application/json, */*;q=0.5", "User-Agent": "agentcore"}
        )
        headers.update(self._credentials.headers)
        cookies = "; ".join(filter(None, (headers.get("Cookie"), request.headers.get("Cookie"))))
        headers.update({**request.headers, **({"Cookie": cookies} if cookies else {})})
        try:
            outgoing = httpx2.Request(request.method, url, headers=headers, content=request.body)
            async with asyncio.timeout(self._timeout):
                response = await (await self._transport.get()).handle_async_request(outgoing)
                try:
                    body = bytearray()
                    async for chunk in response.aiter_bytes():
                        body += chunk
                        if len(body) > MAX_RESPONSE_BYTES:
                            raise Undelivered(f"The response is over {MAX_RESPONSE_BYTES:,} bytes.")
                finally:
                    await response.aclose()
        except (httpx2.ConnectError, httpx2.InvalidURL) as error:
            raise Undelivered(f"The API could not be reached ({type(error).__name__}).") from None
        except (httpx2.HTTPError, TimeoutError) as error:
            raise Undelivered(
                f"The API gave no whole response ({type(error).__name__}). "
                "The call may or may not have taken effect."
            ) from None
        redact = self._credentials.redact
        kept = {name: redact(value.encode()).decode() for name, value in response.headers.items()}
        kept.pop("set-cookie", None)
        return Response(response.status_code, kept, redact(bytes(body)))

    def _connect(self) -> httpx2.AsyncHTTPTransport:
        import httpx2

        address = urlsplit(self._base_url)
        proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
        return httpx2.AsyncHTTPTransport(verify=_tls(), proxy=proxy)


def download(url: str, headers: Mapping[str, str]) -> bytes:
    """A document from the web. With `headers`, redirects must stay within its origin."""
    import httpx2

    where = origin(url) + urlsplit(url).path
    try:
        for _ in range(MAX_REDIRECTS + 1):
            with httpx2.stream(
                "GET", url, headers=headers, follow_redirects=not headers, timeout=30
            ) as response:
                if url := _redirect(url, response.status_code, response.headers):
                    continue
                if not response.is_success:
                    raise SourceError(f"{where} answered {response.status_code}.")
                body = bytearray()
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_DOCUMENT_BYTES:
                        raise SourceError(f"{where} is over {MAX_DOCUMENT_BYTES:,} bytes.")
                return bytes(body)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise SourceError(f"Cannot fetch {where} ({type(error).__name__}).") from None
    raise SourceError(f"{where} redirects too often.")


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def _redirect(url: str, status: int, headers: Mapping[str, str]) -> str:
    """Where a redirect within the same origin leads, or an empty string."""
    if status not in (301, 302, 303, 307, 308) or "location" not in headers:
        return ""
    target = urljoin(url, headers["location"])
    return target if origin(target) == origin(url) else ""


@cache
def _tls() -> ssl.SSLContext:
    import httpx2

    return httpx2.create_ssl_context()
