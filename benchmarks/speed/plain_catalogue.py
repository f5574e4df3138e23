"""The catalogue that both shops sell: no variants, offers or tax, and one picture for all."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from PIL import Image

CATEGORIES = [f"Category {number}" for number in range(10)]
DESCRIPTION = "Plain text. " * 20
STOCK = 10_000


class Article(NamedTuple):
    name: str
    slug: str
    sku: str
    category: str
    cents: int


def articles(count: int) -> Iterator[Article]:
    prices = Random(1)
    for n in range(count):
        category = CATEGORIES[n % len(CATEGORIES)]
        yield Article(
            f"Product {n}", f"product-{n}", f"U{n}", category, prices.randint(100, 20_000)
        )


def picture() -> Image.Image:
    return Image.new("RGB", (400, 400), "teal")
