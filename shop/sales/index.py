"""What is worked out ahead, so that browsing reads only the rows that it shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, pairwise
from typing import Any

from django.db import connection, models, transaction

from shop.jobs import services as jobs
from shop.sales import options
from shop.sales.categories import Tree
from shop.sales.models import (
    Category,
    Label,
    Offer,
    Picture,
    Posting,
    Product,
    Spelling,
    Summary,
    Variant,
)
from shop.sales.search import labels, words
from shop.sales.search.entries import Entry

BATCH = 500
#: Values in one statement: within the limit of PostgreSQL.
_MAX_VALUES = 30_000
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def refresh(product_ids: Iterable[int]) -> None:
    """Call after products, their variants, pictures or categories change. Stock needs no call."""
    ids = sorted(set(product_ids))
    for start in range(0, len(ids), BATCH):
        _refresh(ids[start : start + BATCH])


def refresh_soon(product_ids: Iterable[int]) -> None:
    """Refresh one batch now and leave the rest to due work, so that checkouts go on."""
    ids = sorted(set(product_ids))
    refresh(ids[:BATCH])
    for start in range(BATCH, len(ids), BATCH):
        jobs.schedule(refresh, ids[start : start + BATCH])


# Under a savepoint, SQLite writes a spare copy of each page that it changes.
@transaction.atomic(savepoint=False)
def _refresh(ids: list[int]) -> None:
    locked = Product.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk")
    products = list(locked)
    variants: dict[int, list[Variant]] = defaultdict(list)
    skus: dict[int, list[str]] = defaultdict(list)
    for variant in Variant.objects.filter(product__in=ids):
        skus[variant.product_id].append(variant.sku)
        if variant.is_active:
            variants[variant.product_id].append(variant)
    pictures = Picture.objects.filter(product__in=ids).reverse()
    first_pictures = dict(pictures.values_list("product", "pk"))
    categories = _categories(ids)

    postings: list[tuple[str, int, int]] = []
    spelt: set[str] = set()
    summaries, offers, labelled = [], [], []
    for product in products:
        pk = product.pk
        summaries.append((pk, words.fold(product.name).encode()[:200], first_pictures.get(pk)))
        texts = [product.name, product.brand, product.handle, *skus[pk]]
        labelled += [(pk, label) for label in labels.of(texts)]
        # A draft's words must not leak through spelling corrections.
        if product.status == Product.Status.ACTIVE and variants[pk]:
            terms, spellings = _entry(product, variants[pk], categories[pk]).read()
            postings += [(term, pk, weight) for term, weight in terms.items()]
            spelt |= spellings
            offers += [offer for variant in variants[pk] for offer in _offers(variant)]

    for model in (Summary, Offer, Posting, Label):
        model.objects.filter(product__in=ids).delete()
    _insert(Summary, "product_id, sort_name, picture_id", summaries)
    _insert(Offer, "product_id, variant_id, price, starts, ends, choices, reduced", offers)
    _insert(Label, "product_id, text", labelled)
    _insert(Posting, "term, product_id, weight", sorted(postings))
    _insert(Spelling, "word, term", [(word, words.term(word)) for word in sorted(spelt)])


def _categories(ids: list[int]) -> dict[int, set[Category]]:
    """Each product's categories, with their ancestors."""
    tree = Tree()
    found: dict[int, set[Category]] = defaultdict(set)
    links = Product.categories.through.objects.filter(product__in=ids)
    for product, category in links.values_list("product", "category"):
        found[product].update(tree.path(category))
    return found


def _entry(product: Product, variants: list[Variant], categories: set[Category]) -> Entry:
    return Entry(
        name=product.name,
        brand=product.brand,
        tags=product.tags,
        description=product.description,
        categories=list(categories),
        choices={(name, value) for variant in variants for name, value in variant.options},
        skus={variant.sku for variant in variants if variant.sku},
    )


def _offers(variant: Variant) -> Iterator[tuple[object, ...]]:
    """One row for each span between the moments at which the price can change."""
    choices = "".join(options.key(name, value) for name, value in variant.options)
    changes = sorted(filter(None, {variant.sale_starts, variant.sale_ends}))
    stored = connection.ops.adapt_datetimefield_value
    for starts, ends in pairwise([None, *changes, None]):
        price = variant.price_at(starts or _LONG_AGO)
        span = stored(starts), stored(ends)
        yield variant.product_id, variant.pk, price, *span, choices, bool(variant.struck_out(price))


def _insert(model: type[models.Model], columns: str, rows: Sequence[Sequence[Any]]) -> None:
    """A product has scores of postings, and `bulk_create` would build an object for each."""
    width = columns.count(",") + 1
    start, mark = (
        f"INSERT INTO {model._meta.db_table} ({columns}) VALUES",
        ", ".join(["%s"] * width),
    )
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # It has no round trips to save, and guards a long statement as it does a savepoint.
            cursor.executemany(f"{start} ({mark}) ON CONFLICT DO NOTHING", rows)
            return
        size = _MAX_VALUES // width
        for batch in (rows[at : at + size] for at in range(0, len(rows), size)):
            marks = ", ".join([f"({mark})"] * len(batch))
            cursor.execute(f"{start} {marks} ON CONFLICT DO NOTHING", list(chain(*batch)))
