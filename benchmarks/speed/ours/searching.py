"""Searches in a shop of the made-up catalogue, with the embedding model."""

import resource
from collections.abc import Sequence
from functools import cache, partial
from unittest.mock import patch

import numpy as np
from django.db import connection

from benchmarks.speed.browser import Browser
from benchmarks.speed.made_up_catalogue import RARE
from benchmarks.speed.processes import megabytes
from benchmarks.speed.worker import Work
from shop.sales.search import vectors

LONG = (
    "Hello, I am looking for a present for my sister, who has just moved into a small flat and has "
    "hardly anything yet. She likes plain things in oak, linen or steel, and she reads a lot, so I "
    "thought of a clasic green lamp for her desk, or a large wool rug, a comfortable chiar, "
    "a kettel and some mugs, or a brass telescpoe for the balcony. It must last for years, be easy "
    "to clean, arrive before Saturday and look good beside her blue sofa. "
    "What would you recommend for her?"
).ljust(500, "?")
SEARCHES = {
    "API: words that few have": f"/api/v1/products/?q={RARE}",
    "API: the same, mistyped": "/api/v1/products/?q=brass telescpoe",
    "API: a SKU": "/api/v1/products/?q=SKU-51M",
    "API: a word that a tenth have": "/api/v1/products/?q=lamp",
    "API: two such words": "/api/v1/products/?q=blue lamp",
    "API: a need": "/api/v1/products/?q=something to boil water in",
    "API: a common word, size and price": "/api/v1/products/?q=boots size M under $50",
    "API: a common word, by price": "/api/v1/products/?q=cheapest lamp",
    "API: 500 characters": f"/api/v1/products/?q={LONG}",
    "Page: two common words": "/products/?q=blue lamp",
}


class _Scattered:
    """The model takes half an hour for 100,000 products, and a search's time does not depend on
    what it gave. So each gets the real vector of its first two words, with noise."""

    def __init__(self, model: vectors.Model) -> None:
        self._real = cache(lambda text: model.embed([text])[0])
        self._random = np.random.default_rng(1)

    def embed(self, texts: Sequence[str]) -> vectors.Vectors:
        real = np.array([self._real(" ".join(text.split()[:2])) for text in texts])
        return np.asarray(real + self._random.normal(0, 0.04, real.shape), np.float32)


def add_vectors() -> bool:
    if not (model := vectors.model()):
        return False
    stand_in = _Scattered(model)
    with patch.object(vectors, "model", lambda: stand_in), patch.object(vectors, "BATCH", 5000):
        while vectors.make_some():
            pass
    if connection.vendor == "postgresql":  # as it would by itself within a minute
        connection.cursor().execute("VACUUM ANALYZE")
    return True


def peak_memory() -> float:
    Browser().page("/products/")  # so that what any page loads is counted from the first
    return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def offer() -> dict[str, Work]:
    guest = Browser()
    for name, path in SEARCHES.items():
        assert "Page" in name or guest.get(path)["results"], f"{name} finds nothing."
    return {name: Work(partial(_read, guest, path)) for name, path in SEARCHES.items()}


def _read(browser: Browser, path: str, _: None) -> None:
    browser.page(path)
