"""Guests who visit a shop's pages over HTTP, with no pause, as a browser without scripts does.

The clients share the machine with the server, so they use the lightest HTTP client that there is.
"""

import gzip
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from html import unescape
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_network
from itertools import count
from random import Random
from statistics import quantiles
from threading import Lock
from urllib.parse import urlencode, urlsplit

from benchmarks.speed import plain_catalogue as plain
from benchmarks.speed.plain_catalogue import Article

#: Of this many visits, two fill a cart, and one of those checks out.
CYCLE = 4
#: Each guest is named, as a proxy would name them, by an address that is set aside for benchmarks.
_GUESTS = ip_network("198.18.0.0/15")
_FORM = re.compile(r'<form ([^>]*method="post"[^>]*)>(.*?)</form>', re.DOTALL)
_ACTION = re.compile(r'action="([^"]+)"')
_HIDDEN = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')
_numbers = count()


class WrongAnswer(Exception):
    pass


class Guest:
    """One visit. Each method is a step of it, which a subclass takes in its shop's own pages."""

    def __init__(self, host: str, number: int) -> None:
        self.email = f"guest{number}@example.com"
        #: For each page, with the redirects that led to it.
        self.seconds: list[float] = []
        self.path = self.page = ""
        self._cookies: dict[str, str] = {}
        self._connection = HTTPConnection(host, timeout=120)
        self._headers = {
            "Accept-Encoding": "gzip",
            "X-Forwarded-For": str(_GUESTS[number % _GUESTS.num_addresses]),
        }

    def browse(self, category: str) -> None:
        raise NotImplementedError

    def search(self, words: str) -> None:
        raise NotImplementedError

    def look_at(self, article: Article) -> None:
        raise NotImplementedError

    def add(self, article: Article) -> None:
        """From its page, and on to the cart's."""
        raise NotImplementedError

    def check_out(self) -> None:
        raise NotImplementedError

    def open(self, path: str, expected: str, form: dict[str, str] | None = None) -> None:
        began = time.perf_counter()
        status, location = self._request(path, form)
        while location:
            status, location = self._request(location, None)
        self.seconds.append(time.perf_counter() - began)
        if status != 200 or expected not in self.page:
            raise WrongAnswer(f"{self.path} answered {status}, and should say {expected!r}.")

    def submit(self, action: str, expected: str, **entered: str) -> None:
        """Send the page's form that has this action."""
        forms = {
            found[1] if (found := _ACTION.search(tag)) else self.path: fields
            for tag, fields in _FORM.findall(self.page)
        }
        if action not in forms:
            raise WrongAnswer(f"{self.path} has no form for {action}.")
        hidden = {name: unescape(value) for name, value in _HIDDEN.findall(forms[action])}
        self.open(action, expected, hidden | entered)

    def close(self) -> None:
        self._connection.close()

    def _request(self, path: str, form: dict[str, str] | None) -> tuple[int, str]:
        self.path = urlsplit(path)._replace(scheme="", netloc="", fragment="").geturl()
        headers = self._headers | {"Cookie": "; ".join(self._cookies.values())}
        if form:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        body = urlencode(form).encode() if form else None
        self._connection.request("POST" if form else "GET", self.path, body, headers)
        answer = self._connection.getresponse()
        content = answer.read()
        is_packed = answer.headers["Content-Encoding"] == "gzip"
        self.page = (gzip.decompress(content) if is_packed else content).decode()
        for cookie in answer.headers.get_all("Set-Cookie", []):
            self._cookies[cookie.split("=")[0]] = cookie.split(";")[0]
        return answer.status, answer.headers.get("Location", "")


class AtShopclerk(Guest):
    def browse(self, category: str) -> None:
        self.open(f"/categories/{plain.slug(category)}/", 'class="tile"')

    def search(self, words: str) -> None:
        self.open(f"/products/?{urlencode({'q': words})}", f">{words} ")

    def look_at(self, article: Article) -> None:
        self.open(f"/products/{article.slug}/", article.name)

    def add(self, article: Article) -> None:
        self.submit(self.path, f"{article.name} is in your cart", quantity="1")

    def check_out(self) -> None:
        self.open("/checkout/", "Review order")
        entered = plain.ADDRESS | {"email": self.email, "payment": "bank_transfer"}
        self.submit("/checkout/", 'name="agreed"', **entered)
        quote = re.findall(r'name="agreed" value="([^"]+)"', self.page)[0]
        self.submit("/checkout/", "We have your order", agreed=unescape(quote), **entered)


class AtOscar(Guest):
    def browse(self, category: str) -> None:
        pk = plain.CATEGORIES.index(category) + 1
        self.open(f"/catalogue/category/{plain.slug(category)}_{pk}/", 'class="product_pod"')

    def search(self, words: str) -> None:
        self.open(f"/search/?{urlencode({'q': words})}", f'title="{words} ')

    def look_at(self, article: Article) -> None:
        self.open(f"/catalogue/{article.slug}_{article.pk}/", article.name)

    def add(self, article: Article) -> None:
        action = f"/basket/add/{article.pk}/"
        self.submit(action, "has been added to your cart", quantity="1", next="/basket/")

    def check_out(self) -> None:
        self.open("/checkout/", "Who are you?")
        self.submit("/checkout/", "Shipping address", username=self.email, options="anonymous")
        to = plain.ADDRESS | {"first_name": "Sam", "last_name": "Shopper", "line4": "Leeds"}
        self.submit("/checkout/shipping-address/", "/checkout/preview/", **to)
        self.open("/checkout/preview/", "place_order")
        self.submit("/checkout/preview/", "Your order has been placed")


@dataclass
class Tally:
    visits: int = 0
    seconds: float = 0
    pages: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return self.visits / self.seconds

    @property
    def slow_page(self) -> float:
        """The 95th percentile, in milliseconds."""
        return quantiles(self.pages, n=20, method="inclusive")[-1] * 1000


@dataclass(frozen=True)
class Mix:
    guest: type[Guest]
    host: str
    products: int
    #: Without them, guests come straight to the products' pages.
    lists: bool = True

    def run(self, clients: int, goes_on: Callable[[], bool]) -> Tally:
        """Whole cycles of visits, while `goes_on`. The nth visit of any run is the same."""
        tally, lock, began = Tally(), Lock(), time.perf_counter()
        planned = self._planned(goes_on)

        def client(_number: int) -> None:
            while True:
                with lock:
                    if not (visit := next(planned, None)):
                        return
                    tally.visits += 1
                with closing(self.guest(self.host, next(_numbers))) as guest:
                    try:
                        self._visit(guest, *visit)
                    except (WrongAnswer, HTTPException, OSError) as error:
                        tally.errors.append(str(error))
                tally.pages.extend(guest.seconds)

        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(client, range(clients)))
        tally.seconds = time.perf_counter() - began
        return tally

    def _planned(self, goes_on: Callable[[], bool]) -> Iterator[tuple[int, Article, Article]]:
        random, articles = Random(1), list(plain.articles(self.products))
        while True:
            for place in range(CYCLE):
                yield place, random.choice(articles), random.choice(articles)
            if not goes_on():
                return

    def _visit(self, guest: Guest, place: int, browsed: Article, wanted: Article) -> None:
        if self.lists:
            guest.browse(browsed.category)
        guest.look_at(browsed)
        if self.lists:
            guest.search(wanted.words)
        guest.look_at(wanted)
        if place < 2:
            guest.add(wanted)
        if place < 1:
            guest.check_out()


def lasting(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end
