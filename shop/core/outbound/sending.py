"""One request, bounded in time and size, that cannot reach the shop's own network.

Each host is resolved once and judged, and the request goes to that very address. So neither a
redirect nor a second answer from DNS can lead anywhere else.
"""

import asyncio
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_address
from ssl import SSLContext

import httpx2
from django.utils.translation import gettext as _

from shop.core.errors import Invalid, ShopError
from shop.core.outbound import addresses

CONNECT_SECONDS = 8.0

#: Addresses and ports that are let through. No setting fills it: only a test does.
ALLOWED_IN_TESTS: frozenset[tuple[str, int]] = frozenset()

_PORTS = {"http": 80, "https": 443}
_REDIRECTS = (301, 302, 303, 307, 308)
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "Shopclerk"}


class Unavailable(ShopError):
    """It may work later."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)


@dataclass(frozen=True)
class Request:
    link: str
    headers: Mapping[str, str]
    #: For the whole exchange, with its redirects.
    seconds: float
    most_bytes: int
    method: str = "GET"
    body: bytes = b""
    #: How many to follow. With none, a redirect is a reply like any other.
    redirects: int = 0
    #: Networks of the shop's own that may be reached too, on any port.
    private: Sequence[IPv4Network | IPv6Network] = ()


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx2.Headers
    body: bytes
    #: There was more than `most_bytes`, and the rest was not read.
    is_cut: bool


def send(request: Request) -> Reply:
    """Raises `Unavailable`, or `Invalid` where trying again would not help."""
    with _explained(request):
        return asyncio.run(_follow(request))


def resolve(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_rest, address in found))


async def _follow(request: Request) -> Reply:
    url = httpx2.URL(request.link)
    # Asynchronous, because only so can a server that sends a byte now and then be cut off.
    async with asyncio.timeout(request.seconds):
        for _hop in range(request.redirects + 1):
            # A bare transport takes no proxy from the environment, and follows no redirect.
            async with httpx2.AsyncHTTPTransport(verify=_certificates()) as transport:
                response = await _ask(transport, request, url)
                moved = response.status_code in _REDIRECTS and "location" in response.headers
                if not (moved and request.redirects):
                    return await _read(response, request.most_bytes)
                url = url.join(response.headers["location"])
    raise Invalid("too_many_redirects", _("The link redirects too many times."))


async def _ask(
    transport: httpx2.AsyncHTTPTransport, request: Request, url: httpx2.URL
) -> httpx2.Response:
    if url.scheme not in _PORTS or not url.host or url.userinfo:
        raise _not_a_link()
    host, port = url.raw_host.decode(), url.port or _PORTS[url.scheme]
    found = await asyncio.to_thread(resolve, host, port)
    if not all(_may_reach(request, address, port) for address in found):
        message = _("The link does not lead to a public address, on port 80 or 443.")
        raise Invalid("not_public", message)
    for address in found:
        pinned = httpx2.Request(
            request.method,
            url.copy_with(host=address),
            headers={**_HEADERS, **request.headers, "Host": url.netloc.decode()},
            content=request.body or None,
            # The certificate is checked against this name.
            extensions={"sni_hostname": host, "timeout": {"connect": CONNECT_SECONDS}},
        )
        try:
            return await transport.handle_async_request(pinned)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    raise Unavailable(_("The server cannot be reached, or its certificate is not valid."))


def _may_reach(request: Request, address: str, port: int) -> bool:
    return (
        addresses.may_connect(address, port)
        or any(ip_address(address) in network for network in request.private)
        or (address, port) in ALLOWED_IN_TESTS
    )


async def _read(response: httpx2.Response, most_bytes: int) -> Reply:
    data = bytearray()
    is_cut = int(response.headers.get("content-length", 0)) > most_bytes
    # Raw, so that nothing is inflated.
    async for chunk in response.aiter_raw():
        data += chunk
        if is_cut := is_cut or len(data) > most_bytes:
            break
    return Reply(response.status_code, response.headers, bytes(data[:most_bytes]), is_cut)


@contextmanager
def _explained(request: Request) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Unavailable(_("The server took over %d seconds.") % request.seconds) from None
    except socket.gaierror:
        raise Unavailable(_("The link's host was not found.")) from None
    except (httpx2.TransportError, OSError):
        raise Unavailable(_("The connection broke off.")) from None
    except (httpx2.InvalidURL, ValueError, OverflowError):
        raise _not_a_link() from None


def _not_a_link() -> Invalid:
    return Invalid("not_a_link", _("It is not a plain http or https link."))


@cache
def _certificates() -> SSLContext:
    return httpx2.create_ssl_context()
