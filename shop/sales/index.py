"""What is worked out ahead, so that browsing reads only the rows that it shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise
from typing import Any

from django.db import connection, transaction
from django.dispatch import Signal

from shop.core import bulk
from shop.jobs import services as jobs
from shop.sales import blurbs, gift_cards, options, stock_alerts
from shop.sales.categories import Tree
from shop.sales.models import (
    Category,
    Embedding,
    Markdown,
    Picture,
    PriceSpan,
    Product,
    SearchEntry,
    Spelling,
    Summary,
    TimedSale,
    Variant,
    price_at,
    struck_out,
)
from shop.sales.search import entries, labels, vectors, words

#: Sent when products have changed, in anything but their stock.
refreshed = Signal()
#: Sent with the `ids` of products that have changed, in the transaction that is to index them.
changing = Signal()

BATCH = 500
#: The length of a row's line of description. A model reads one for each product in a list.
BLURB = 90
_SUMMARY = "product_id, sort_name, picture_id, category, blurb"
_KEEP_TALLIES = (
    "ON CONFLICT (product_id) "
    "DO UPDATE SET sort_name = excluded.sort_name, picture_id = excluded.picture_id, "
    "category = excluded.category, blurb = excluded.blurb"
)
_PRICES = ("regular_price", "compare_at_price", "sale_price", "sale_starts", "sale_ends")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def refresh(product_ids: Iterable[int], have_changed: bool = True) -> None:
    """Call after products, their variants, pictures or categories change. Stock needs no call."""
    ids = sorted(set(product_ids))
    for start in range(0, len(ids), BATCH):
        _refresh(ids[start : start + BATCH], have_changed)
        refreshed.send(None)


def refresh_missing() -> None:
    """Index the products that have no entry, as after an upgrade."""
    missing = Product.objects.exclude(pk__in=SearchEntry.everything.values("pk"))
    outdated = Summary.objects.filter(blurb=None)
    ids = [*missing.values_list("pk", flat=True), *outdated.values_list("pk", flat=True)]
    refresh(ids, have_changed=False)


def unseen(ids: Sequence[int]) -> set[int]:
    """Those that have never been indexed. To a receiver of `changing`, they are the new ones."""
    return set(ids) - set(Summary.objects.filter(pk__in=ids).values_list("pk", flat=True))


def refresh_soon(product_ids: Iterable[int], have_changed: bool = True) -> None:
    """Refresh one batch now and leave the rest to jobs, so that checkouts go on."""
    ids = sorted(set(product_ids))
    refresh(ids[:BATCH], have_changed)
    for start in range(BATCH, len(ids), BATCH):
        jobs.schedule(refresh, ids[start : start + BATCH], have_changed)


# Under a savepoint, SQLite writes a spare copy of each page that it changes.
@transaction.atomic(savepoint=False)
def _refresh(ids: list[int], have_changed: bool) -> None:
    products = [*Product.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")]
    gift_cards.drop_stock_and_sales(products)
    if have_changed:
        changing.send(None, ids=[product.pk for product in products])
    # A model object takes several times as long to make as a row.
    columns = ("pk", "product_id", "sku", "barcode", "options", "is_active", *_PRICES)
    variants = defaultdict(list)
    for row in Variant.objects.filter(product__in=ids).values_list(*columns, named=True):
        variants[row.product_id].append(row)
    pictures = Picture.objects.filter(product__in=ids).reverse()
    first_pictures = dict(pictures.values_list("product", "pk"))
    categories = _categories(ids)
    _mark_down(products, categories)
    boilerplate = blurbs.boilerplate()

    spans: list[tuple[object, ...]] = []
    summaries, rows, on_sale, gists = [], [], [], {}
    for product in products:
        pk, active = product.pk, [each for each in variants[product.pk] if each.is_active]
        sort_name = words.fold(product.name).encode()[:200]
        narrowest = categories[pk][-1].name if categories[pk] else ""
        blurb = blurbs.of(product.description, BLURB, boilerplate)
        summaries.append((pk, sort_name, first_pictures.get(pk), narrowest, blurb))
        codes = _codes(variants[pk])
        terms = set(labels.of([product.name, product.brand, product.handle, *codes]))
        # A draft's words must not leak through spelling corrections.
        if product.status == Product.Status.ACTIVE and active:
            values = {value for each in active for _name, value in each.options}
            entry = entries.of(product, _codes(active), values, categories[pk])
            gists[pk] = entry.gist
            on_sale.append(entry)
            places = [entries.category_key(category.slug) for category in categories[pk]]
            terms |= entry.terms
            for variant in active:
                keys = [*options.keys(variant.options), *places]
                terms.update(keys)
                spans += _spans(variant, product.markdowns or [], "".join(keys))
        rows.append((pk, gists.get(pk, ""), " ".join(sorted(terms))))

    before = SearchEntry.objects.filter(product__in=ids).values_list("pk", "gist")
    same = {pk for pk, gist in before if gists.get(pk) == gist}
    Embedding.objects.filter(product__in=set(ids) - same).delete()
    PriceSpan.objects.filter(product__in=ids).delete()
    SearchEntry.everything.filter(product__in=ids).delete()
    bulk.insert(Summary, _SUMMARY, summaries, _KEEP_TALLIES)
    bulk.insert(PriceSpan, "product_id, variant_id, price, starts, ends, keys, reduced", spans)
    bulk.insert(SearchEntry, "product_id, gist, terms", rows)
    spelt = sorted((word[0], len(word), word) for word in entries.spellings(on_sale))
    bulk.insert(Spelling, "initial, length, word", spelt, "ON CONFLICT DO NOTHING")
    if gists.keys() - same:
        vectors.make_soon()
    stock_alerts.send_soon(variant__product__in=ids)


def _codes(variants: Iterable[Any]) -> list[str]:
    return [code for each in variants for code in (each.sku, each.barcode) if code]


def _categories(ids: list[int]) -> dict[int, list[Category]]:
    """Each product's categories, each after its ancestors."""
    path = cache(Tree().path)
    found: dict[int, list[Category]] = defaultdict(list)
    links = Product.categories.through.objects.filter(product__in=ids).order_by("category_id")
    for product, category in links.values_list("product", "category"):
        found[product] += [each for each in path(category) if each not in found[product]]
    return found


def _mark_down(products: list[Product], categories: dict[int, list[Category]]) -> None:
    """Give each product the timed sales that cover it."""
    sales = [*TimedSale.objects.unfinished().order_by("pk")]
    named: set[tuple[int, int]] = set()
    within: set[tuple[int, int]] = set()
    if sales:
        links = TimedSale.products.through.objects.filter(timedsale__in=sales, product__in=products)
        named.update(links.values_list("timedsale", "product"))
        groups = TimedSale.categories.through.objects.filter(timedsale__in=sales)
        within.update(groups.values_list("timedsale", "category"))
    changed = defaultdict(list)
    for product in products:
        markdowns = tuple(
            sale.markdown
            for sale in sales
            if sale.everything
            or (sale.pk, product.pk) in named
            or any((sale.pk, each.pk) in within for each in categories[product.pk])
        )
        if markdowns != tuple(map(tuple, product.markdowns or ())):
            product.markdowns = markdowns
            changed[markdowns].append(product.pk)
    for markdowns, ids in changed.items():
        Product.objects.filter(pk__in=ids).update(markdowns=markdowns or None)


def _spans(variant: Any, markdowns: Sequence[Any], keys: str) -> Iterator[tuple[object, ...]]:
    """One row for each span between the moments at which the price can change."""
    regular, sale = variant.regular_price, (variant.sale_starts, variant.sale_ends)
    timed = (moment for each in markdowns for moment in Markdown._make(each).span)
    changes = sorted(filter(None, {*sale, *timed}))
    for starts, ends in pairwise([None, *changes, None]):
        price = price_at(starts or _LONG_AGO, regular, variant.sale_price, *sale, markdowns)
        is_reduced = bool(struck_out(price, regular, variant.compare_at_price))
        span = (each and connection.ops.adapt_datetimefield_value(each) for each in (starts, ends))
        yield variant.product_id, variant.pk, price, *span, keys, is_reduced
