"""What is worked out ahead, so that browsing reads only the rows that it shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from django.db import connection, transaction

from shop.core import bulk
from shop.core.money import Money
from shop.jobs import services as jobs
from shop.sales import options
from shop.sales.categories import Tree
from shop.sales.models import (
    Category,
    Embedding,
    Picture,
    PriceSpan,
    Product,
    SearchEntry,
    Spelling,
    Summary,
    Variant,
    price_at,
    struck_out,
)
from shop.sales.search import labels, vectors, words
from shop.sales.search.entries import Entry, category_key, spellings

BATCH = 500
_KEEP_TALLIES = (
    "ON CONFLICT (product_id) "
    "DO UPDATE SET sort_name = excluded.sort_name, picture_id = excluded.picture_id"
)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class _Variant(NamedTuple):
    """What is read of one. A model object takes several times as long to make."""

    pk: int
    product_id: int
    sku: str
    options: list[list[str]]
    is_active: bool
    regular_price: Money
    compare_at_price: Money | None
    sale_price: Money | None
    sale_starts: datetime | None
    sale_ends: datetime | None


def refresh(product_ids: Iterable[int]) -> None:
    """Call after products, their variants, pictures or categories change. Stock needs no call."""
    ids = sorted(set(product_ids))
    for start in range(0, len(ids), BATCH):
        _refresh(ids[start : start + BATCH])


def refresh_missing() -> None:
    """Index the products that have no entry, as after an upgrade."""
    missing = Product.objects.exclude(pk__in=SearchEntry.everything.values("pk"))
    refresh(missing.values_list("pk", flat=True))


def refresh_soon(product_ids: Iterable[int]) -> None:
    """Refresh one batch now and leave the rest to jobs, so that checkouts go on."""
    ids = sorted(set(product_ids))
    refresh(ids[:BATCH])
    for start in range(BATCH, len(ids), BATCH):
        jobs.schedule(refresh, ids[start : start + BATCH])


# Under a savepoint, SQLite writes a spare copy of each page that it changes.
@transaction.atomic(savepoint=False)
def _refresh(ids: list[int]) -> None:
    locked = Product.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
    products = list(locked)
    variants: dict[int, list[_Variant]] = defaultdict(list)
    skus: dict[int, list[str]] = defaultdict(list)
    rows = Variant.objects.filter(product__in=ids).values_list(*_Variant._fields)
    for variant in (_Variant(*row) for row in rows):
        skus[variant.product_id].append(variant.sku)
        if variant.is_active:
            variants[variant.product_id].append(variant)
    pictures = Picture.objects.filter(product__in=ids).reverse()
    first_pictures = dict(pictures.values_list("product", "pk"))
    categories = _categories(ids)

    on_sale: list[Entry] = []
    spans: list[tuple[object, ...]] = []
    summaries, entries, gists = [], [], {}
    for product in products:
        pk = product.pk
        summaries.append((pk, words.fold(product.name).encode()[:200], first_pictures.get(pk)))
        terms, length = set(labels.of([product.name, product.brand, product.handle, *skus[pk]])), 0
        # A draft's words must not leak through spelling corrections.
        if product.status == Product.Status.ACTIVE and variants[pk]:
            values = {value for each in variants[pk] for _name, value in each.options}
            entry = Entry(product, [each.sku for each in variants[pk]], values, categories[pk])
            terms, gists[pk], length = terms | entry.terms(), entry.gist(), entry.name_length()
            for variant in variants[pk]:
                keys = list(options.keys(variant.options))
                keys += [category_key(category.slug) for category in categories[pk]]
                terms.update(keys)
                spans += _spans(variant, "".join(keys))
            on_sale.append(entry)
        entries.append((pk, length, gists.get(pk, ""), " ".join(sorted(terms))))

    before = SearchEntry.objects.filter(product__in=ids).values_list("pk", "gist")
    same = {pk for pk, gist in before if gists.get(pk) == gist}
    Embedding.objects.filter(product__in=set(ids) - same).delete()
    PriceSpan.objects.filter(product__in=ids).delete()
    SearchEntry.everything.filter(product__in=ids).delete()
    bulk.insert(Summary, "product_id, sort_name, picture_id", summaries, _KEEP_TALLIES)
    bulk.insert(PriceSpan, "product_id, variant_id, price, starts, ends, keys, reduced", spans)
    bulk.insert(SearchEntry, "product_id, name_length, gist, terms", entries)
    spelt = sorted((word[0], len(word), word) for word in spellings(on_sale))
    bulk.insert(Spelling, "initial, length, word", spelt, "ON CONFLICT DO NOTHING")
    if gists.keys() - same:
        vectors.make_soon()


def _categories(ids: list[int]) -> dict[int, list[Category]]:
    """Each product's categories, with their ancestors."""
    path = cache(Tree().path)
    found: dict[int, list[Category]] = defaultdict(list)
    links = Product.categories.through.objects.filter(product__in=ids).order_by("category_id")
    for product, category in links.values_list("product", "category"):
        found[product] += [each for each in path(category) if each not in found[product]]
    return found


def _spans(variant: _Variant, keys: str) -> Iterator[tuple[object, ...]]:
    """One row for each span between the moments at which the price can change."""
    regular, sale = variant.regular_price, (variant.sale_starts, variant.sale_ends)
    changes = sorted(filter(None, set(sale)))
    for starts, ends in pairwise([None, *changes, None]):
        price = price_at(starts or _LONG_AGO, regular, variant.sale_price, *sale)
        is_reduced = bool(struck_out(price, regular, variant.compare_at_price))
        span = (each and connection.ops.adapt_datetimefield_value(each) for each in (starts, ends))
        yield variant.product_id, variant.pk, price, *span, keys, is_reduced
