"""A variant in the terms of Google's product data specification."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import chain

from django.conf import settings
from django.utils import timezone
from django.utils.encoding import iri_to_uri

from shop.core import money
from shop.core.site_url import absolute_url
from shop.sales import barcodes, descriptions
from shop.sales.models import Markdown, Picture, Product, Variant, product_url
from shop.sales.pictures.gallery import Gallery
from shop.sales.search.words import fold

#: A name, and text or further attributes.
Attribute = tuple[str, "str | list[Attribute]"]

LATEST_BACKORDER = timedelta(days=365)
MOST_OTHER_PICTURES = 10
MOST_TYPES = 5
#: In Google's taxonomy, where it wants every gift card.
GIFT_CARDS = "53"
HEAVIEST_GRAMS = 1_000_000
#: Each way in which Google knows variants to differ: its most characters, and options' names.
_TRAITS = {
    "color": (100, "colou?rs?|farbe|couleur|colore|cor|kleur"),
    "size": (100, "sizes?|grosse|taille|talla|tamano|taglia|tamanho|maat"),
    "material": (200, "materials?|fabric|matiere|materiale|materiaal"),
    "pattern": (100, "pattern|muster|motif|estampado"),
}
_TRAIT = re.compile("|".join(rf"(?P<{k}>\b(?:{names})\b)" for k, (_n, names) in _TRAITS.items()))
_BETWEEN_COLOURS = re.compile(r"\s*[/,]\s*")


@dataclass
class Goods:
    """A product, with what all of its variants share."""

    product: Product
    pictures: list[Picture]
    #: Its categories, each as "Clothing > Shirts".
    types: list[str]

    @cached_property
    def gallery(self) -> Gallery:
        """Drawings only where there is nothing else, since Google takes none."""
        return Gallery([each for each in self.pictures if not is_drawing(each)] or self.pictures)

    @cached_property
    def links(self) -> dict[Picture, str]:
        return {each: absolute(each.url) for each in self.gallery.pictures}

    @cached_property
    def shared(self) -> list[Attribute]:
        product = self.product
        words = descriptions.plain(product.description) or product.seo_description or product.name
        return [
            ("description", words[:5000]),
            ("brand", product.brand[:70]),
            ("condition", product.condition or Product.Condition.NEW.value),
            ("gender", product.gender),
            ("age_group", product.age_group),
            (
                "google_product_category",
                GIFT_CARDS if product.is_gift_card else product.google_category,
            ),
            *(("product_type", path[:750]) for path in self.types[:MOST_TYPES]),
        ]


def attributes(variant: Variant, goods: Goods, now: datetime) -> Iterator[Attribute]:
    """Any of them may be empty. The ids are the shop's own: SKUs repeat, and change."""
    product, shown = goods.product, goods.gallery.of(variant)
    choice = f" - {variant.label}"[:75] if variant.options else ""
    yield "id", str(variant.pk)
    yield "title", product.name[: 150 - len(choice)] + choice
    yield "link", absolute(product_url(product.handle, variant.pk))
    yield "image_link", goods.links[shown] if shown else ""
    others = [link for picture, link in goods.links.items() if picture is not shown]
    yield from (("additional_image_link", link) for link in others[:MOST_OTHER_PICTURES])
    yield from goods.shared
    yield from _prices(variant, now)
    yield from _availability(variant)

    yield "gtin", (gtin := barcodes.gtin(variant.barcode))
    yield "mpn", variant.mpn
    if not (gtin or (variant.mpn and product.brand)):
        yield "identifier_exists", "no"
    if 0 < variant.grams <= HEAVIEST_GRAMS and not product.is_gift_card:
        yield "shipping_weight", f"{variant.grams} g"
    if variant.options:
        yield "item_group_id", group_id(product)
        yield "item_group_title", product.name[:150]
        yield from traits(variant.options).items()
        for name, value in variant.options:
            yield "variant_option", [("name", name[:250]), ("value", value[:250])]


def group_id(product: Product) -> str:
    """Never the id of an item."""
    return f"product-{product.pk}"


def traits(options: list[list[str]]) -> dict[str, str]:
    """Those of a variant's options that Google has a name for."""
    found: dict[str, str] = {}
    for name, value in options:
        if trait := _trait(name):
            if trait == "color":
                value = "/".join(each[:40] for each in _BETWEEN_COLOURS.split(value)[:3])
            found.setdefault(trait, value[: _TRAITS[trait][0]])
    return found


def absolute(link: str) -> str:
    return iri_to_uri(absolute_url(link) if link.startswith("/") else link)


def is_drawing(picture: Picture) -> bool:
    return picture.url.partition("?")[0].lower().endswith(".svg")


def price_ends(variant: Variant, now: datetime) -> datetime | None:
    """When a sale's start or end next changes the price."""
    spans = (Markdown._make(each).span for each in variant.product.markdowns or ())
    moments = chain([variant.sale_starts, variant.sale_ends], *spans)
    coming = sorted(each for each in moments if each and each > now)
    return next((each for each in coming if variant.price_at(each) != variant.price_at(now)), None)


@lru_cache(maxsize=1000)
def _trait(option: str) -> str | None:
    named = _TRAIT.search(fold(option))
    return named.lastgroup if named else None


def _prices(variant: Variant, now: datetime) -> Iterator[Attribute]:
    """Just as the page has them. Anyone can read the feed, so a sale to come stays out of it."""
    price = variant.price_at(now)
    was = variant.struck_out(price)
    yield "price", _amount(was or price)
    if was:
        yield "sale_price", _amount(price)
    if price < variant.regular_price and (ends := price_ends(variant, now)):
        began = variant.sale_starts if price == variant.sale_price else None
        yield "sale_price_effective_date", f"{_moment(min(began or now, now))}/{_moment(ends)}"


def _availability(variant: Variant) -> Iterator[Attribute]:
    """Google refuses a backorder that has no date, and what is not here is not in stock."""
    if not variant.lacks():
        yield "availability", "in_stock"
    elif (
        variant.backorders
        and (day := variant.ships_on)
        and day <= timezone.localdate() + LATEST_BACKORDER
    ):
        yield "availability", "backorder"
        yield "availability_date", _moment(timezone.make_aware(datetime.combine(day, time(12))))
    else:
        yield "availability", "out_of_stock"


def _amount(amount: money.Money) -> str:
    return f"{money.to_decimal(amount)} {settings.SHOP_CURRENCY}"


def _moment(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%MZ")
