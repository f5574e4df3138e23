"""Downloading a linked picture. A link comes from a file, so it is not trusted.

Each host is resolved once and judged, and the request goes to that very address. So neither a
redirect nor a second answer from DNS can lead to the shop's own network.
"""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from ssl import SSLContext

import httpx2
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.core.pictures import checks
from shop.sales.pictures import addresses

#: For the whole download, with its redirects.
SECONDS = 30.0
CONNECT_SECONDS = 8.0
MAX_REDIRECTS = 5

#: Addresses and ports that are let through. No setting fills it: only a test does.
ALLOWED_IN_TESTS: frozenset[tuple[str, int]] = frozenset()

_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (301, 302, 303, 307, 308)
# No WebP or AVIF is asked for by name, or a CDN would send its own lossy copy of the original.
_HEADERS = {"Accept": "image/*", "Accept-Encoding": "identity", "User-Agent": "Shopclerk"}


class Unavailable(ShopError):
    """It may work later."""

    def __init__(self, message: str) -> None:
        super().__init__("picture_unavailable", message)


def fetch(link: str) -> bytes:
    """Raises `Unavailable`, or `Invalid` where trying again would not help."""
    with _explained():
        return asyncio.run(_follow(httpx2.URL(link)))


def resolve(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_rest, address in found))


async def _follow(url: httpx2.URL) -> bytes:
    # Asynchronous, because only so can a server that sends a byte now and then be cut off.
    async with asyncio.timeout(SECONDS):
        for _hop in range(MAX_REDIRECTS + 1):
            # A bare transport takes no proxy from the environment, and follows no redirect.
            async with httpx2.AsyncHTTPTransport(verify=_certificates()) as transport:
                response = await _ask(transport, url)
                if response.status_code not in _REDIRECTS or "location" not in response.headers:
                    return await _read(response)
                url = url.join(response.headers["location"])
    raise Invalid("too_many_redirects", _("The link redirects too many times."))


async def _ask(transport: httpx2.AsyncHTTPTransport, url: httpx2.URL) -> httpx2.Response:
    if url.scheme not in _PORTS or not url.host or url.userinfo:
        raise _not_a_link()
    host, port = url.raw_host.decode(), url.port or _PORTS[url.scheme]
    found = await asyncio.to_thread(resolve, host, port)
    if not all(addresses.may_connect(at, port) or (at, port) in ALLOWED_IN_TESTS for at in found):
        message = _("The link does not lead to a public address, on port 80 or 443.")
        raise Invalid("not_public", message)
    for address in found:
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address),
            headers=_HEADERS | {"Host": url.netloc.decode()},
            # The certificate is checked against this name.
            extensions={"sni_hostname": host, "timeout": {"connect": CONNECT_SECONDS}},
        )
        try:
            return await transport.handle_async_request(request)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    raise Unavailable(_("The server cannot be reached, or its certificate is not valid."))


async def _read(response: httpx2.Response) -> bytes:
    if (status := response.status_code) != 200:
        message = _("The server answered with status %d.") % status
        passing = status in (408, 429) or status >= 500
        raise Unavailable(message) if passing else Invalid("picture_refused", message)
    if int(response.headers.get("content-length", 0)) > checks.MAX_BYTES:
        raise checks.too_large()
    data = bytearray()
    # Raw, so that nothing is inflated.
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > checks.MAX_BYTES:
            raise checks.too_large()
    return bytes(data)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Unavailable(_("The download took over %d seconds.") % SECONDS) from None
    except socket.gaierror:
        raise Unavailable(_("The link's host was not found.")) from None
    except (httpx2.TransportError, OSError):
        raise Unavailable(_("The download broke off.")) from None
    except (httpx2.InvalidURL, ValueError, OverflowError):
        raise _not_a_link() from None


def _not_a_link() -> Invalid:
    return Invalid("not_a_link", _("It is not a plain http or https link."))


@cache
def _certificates() -> SSLContext:
    return httpx2.create_ssl_context()
