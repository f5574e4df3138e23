"""The catalogue that both shops sell: no variants, offers or tax, and one picture for all."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from PIL import Image

CATEGORIES = [f"Category {number}" for number in range(10)]
DESCRIPTION = "Plain text. " * 20
STOCK = 10_000
ADDRESS = {
    "name": "Sam Shopper",
    "line1": "1 Market Street",
    "city": "Leeds",
    "postcode": "LS1 6DT",
    "country": "GB",
}

_LOOKS = (
    "Blue Red Green Linen Oak Steel Wool Large Plain Classic "
    "Black White Yellow Cotton Glass Copper Striped Small Round Modern"
)
_KINDS = (
    "Shirt Lamp Mug Boots Kettle Chair Scarf Notebook Rug Watch "
    "Jacket Mirror Bowl Gloves Teapot Stool Blanket Pencil Vase Clock"
)


class Article(NamedTuple):
    pk: int
    #: What a shopper would search for. Of 10,000 products, a page or so have the same.
    words: str
    category: str
    cents: int

    @property
    def name(self) -> str:
        return f"{self.words} {self.pk}"

    @property
    def slug(self) -> str:
        return slug(self.name)

    @property
    def sku(self) -> str:
        return f"U{self.pk}"


def slug(name: str) -> str:
    return name.lower().replace(" ", "-")


def articles(count: int) -> Iterator[Article]:
    random, looks, kinds = Random(1), _LOOKS.split(), _KINDS.split()
    for n in range(count):
        words = f"{random.choice(looks)} {random.choice(kinds)}"
        yield Article(n + 1, words, CATEGORIES[n % len(CATEGORIES)], random.randint(100, 20_000))


def picture() -> Image.Image:
    return Image.new("RGB", (400, 400), "teal")
