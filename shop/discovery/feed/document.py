"""The feed as RSS 2.0, a few variants at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from shop.core.models import Shop
from shop.discovery.feed import items
from shop.discovery.feed.items import Attribute, Goods
from shop.sales.categories import Tree
from shop.sales.models import Picture, Product, Variant

PATH = "/feeds/google.xml"
BATCH = 250
#: XML has no way to write these, not even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def on_sale() -> QuerySet[Variant]:
    return Variant.objects.filter(is_active=True, product__status=Product.Status.ACTIVE)


def chunks() -> Iterator[bytes]:
    """No cursor stays open between two of them, and none is empty."""
    shop, tree = Shop.current(), Tree()
    about = [("title", shop.name), ("link", items.absolute("/")), ("description", shop.name)]
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">\n'
        f"<channel>{_elements(about, '')}\n"
    ).encode()
    paths = {each.pk: tree.full_name(each) for each in tree.all}
    has_picture = Exists(Picture.objects.filter(product=OuterRef("product")))
    offered, last = on_sale().filter(has_picture).order_by("pk"), 0
    while variants := list(offered.filter(pk__gt=last)[:BATCH]):
        last = variants[-1].pk
        yield "".join(_items(variants, paths)).encode() or b"\n"
    yield b"</channel>\n</rss>\n"


def _items(variants: list[Variant], paths: dict[int, str]) -> Iterator[str]:
    now, ids = timezone.now(), {each.product_id for each in variants}
    pictures, types = defaultdict(list), defaultdict(list)
    for picture in Picture.objects.filter(product__in=ids):
        pictures[picture.product_id].append(picture)
    members = Product.categories.through.objects.filter(product__in=ids)
    for product, category in members.order_by("pk").values_list("product", "category"):
        types[product].append(paths.get(category, ""))
    products = Product.objects.filter(pk__in=ids)
    found = {each.pk: Goods(each, pictures[each.pk], types[each.pk]) for each in products}
    for variant in variants:
        if goods := found.get(variant.product_id):
            variant.product = goods.product
            if variant.price_at(now):
                yield f"<item>{_elements(items.attributes(variant, goods, now))}</item>\n"


def _elements(attributes: Iterable[Attribute], prefix: str = "g:") -> str:
    written = []
    for name, value in attributes:
        if not isinstance(value, str):
            inner = _elements(value)
        else:
            inner = escape(value if value.isprintable() else _FORBIDDEN.sub("", value))
        if inner:
            written.append(f"<{prefix}{name}>{inner}</{prefix}{name}>")
    return "".join(written)
