"""The product feed, fetched from the shop's own server."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from statistics import median

import httpx2

from benchmarks.speed import made_up_catalogue
from benchmarks.speed.processes import Place, megabytes, new_shop
from benchmarks.speed.sections.growth import FLAT, LINEAR
from benchmarks.speed.table import Plan, Row

FEED, PAGE = "/feeds/google.xml", "/products/item-51/"
READERS = 4


def large_catalogue(plan: Plan) -> Iterator[Row]:
    """The feed of 100,000 products against 10,000, over HTTP, in time on the clock."""
    with new_shop(SHOP_SEARCH_MODEL="off") as large, new_shop(SHOP_SEARCH_MODEL="off") as small:
        for place, size in ((large, plan.size(100_000, 200)), (small, plan.size(10_000, 100))):
            place.command("migrate")
            made_up_catalogue.write(place.folder / "products.csv", size)
            place.command("import_products", "products.csv")
        many, few = _alone(large), _alone(small)
        yield Row("The first byte", "ms", many[0] * 1000, most=500)
        yield Row("The whole feed", "s", many[1], few[1], ratio=LINEAR)
        yield Row("The server's peak memory", "MB", many[2], few[2], ratio=FLAT)

        with small.server() as host, ThreadPoolExecutor(READERS) as readers:
            count = plan.size(30, 2)
            idle = median(_fetch(host, PAGE)[1] for _ in range(count))
            fetches = [readers.submit(_fetch, host, FEED) for _ in range(READERS)]
            busy = median(_fetch(host, PAGE)[1] for _ in range(count))
            for fetch in fetches:
                fetch.result()
        name = f"A product's page, while {READERS} fetch the feed"
        yield Row(name, "ms", busy * 1000, idle * 1000, most=200)


def _alone(place: Place) -> tuple[float, float, float]:
    with place.but(DJANGO_SETTINGS_MODULE="benchmarks.speed.ours.settings").server() as host:
        first, whole = _fetch(host, FEED)
        usage = httpx2.get(f"http://{host}/usage/", trust_env=False).json()
    return first, whole, megabytes(usage["max_rss"])


def _fetch(host: str, path: str) -> tuple[float, float]:
    """Seconds to the first byte, and to the last."""
    began = time.monotonic()
    with closing(HTTPConnection(host, timeout=120)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
        ending = reply.read(1)
        first = time.monotonic() - began
        while chunk := reply.read(2**16):
            ending = ending[-2000:] + chunk
    assert reply.status == 200 and (path != FEED or ending.endswith(b"</rss>\n"))
    assert path != FEED or b"</item>" in ending, "The feed is empty."
    return first, time.monotonic() - began
