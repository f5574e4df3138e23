"""Writing listings to the shop, in transactions short enough for checkouts to go on."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, models, transaction
from django.utils.translation import gettext as _

from shop.core import bulk
from shop.core.errors import ShopError
from shop.sales import index, stock
from shop.sales.importing.categories import Categories
from shop.sales.importing.changes import Edit, ProductChange, compare
from shop.sales.importing.listings import Listing
from shop.sales.models import Picture, Product, Variant

# In a large catalogue a batch changes some 3,000 pages of the search index, and by default SQLite
# holds 500. Copying them from its log needs no lock, so `turn` does that during the rest.
_IN_BULK = {"cache_size": -16_000, "wal_autocheckpoint": 0}
#: Seconds between batches. The shop's SQLite backend has a writer try several times in as long.
GAP = 0.01
#: While others keep writing, a batch is followed by up to this many rests, each half as long as it.
RESTS = 6
_last_batch = threading.local()


def write(
    batches: Iterable[list[Listing]],
    *,
    update_stock: bool = False,
    progress: Callable[[int], object] = lambda done: None,
) -> None:
    """Write listings that have handles. `progress` hears how many are done, after each batch."""
    categories = Categories()
    done = 0
    with in_bulk():
        for listings in batches:
            with turn():
                apply(listings, categories, update_stock=update_stock)
            done += len(listings)
            progress(done)


@contextmanager
def in_bulk() -> Iterator[None]:
    """Around a run of turns. Each commit is as durable as any other."""
    if not _has_one_writer():
        yield
        return
    usual = {name: _pragma(name)[0] for name in _IN_BULK}
    for name, value in _IN_BULK.items():
        _pragma(f"{name} = {value}")
    try:
        yield
    finally:
        for name, value in usual.items():
            _pragma(f"{name} = {value}")


def _has_one_writer() -> bool:
    """Inside someone else's transaction, nothing can be done about that."""
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def _pragma(text: str) -> Any:
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {text}").fetchone()


@contextmanager
def turn() -> Iterator[None]:
    """One batch's transaction, and the rest after it, in which a writer who waited gets a turn."""
    if not _has_one_writer():
        with transaction.atomic():
            yield
        return
    with transaction.atomic():
        started, now = time.monotonic(), _pragma("data_version")
        yield
    # Whoever has written since the last batch counts too, since a busy server can miss the gap.
    version, _last_batch.version = getattr(_last_batch, "version", now), now
    ended = time.monotonic()
    _pragma("wal_checkpoint(PASSIVE)")
    _rest_until(ended + GAP)
    for rests in range(1, RESTS + 1):
        if version == (version := _pragma("data_version")):
            break
        # Someone has written, and more may be in line behind them.
        _rest_until(ended + rests * (ended - started) / 2)


def _rest_until(moment: float) -> None:
    time.sleep(max(0, moment - time.monotonic()))


def apply(listings: list[Listing], categories: Categories, *, update_stock: bool) -> None:
    """Write one batch, in a `turn`."""
    # The shop may have changed since the check, so it is compared again.
    changes = list(filter(None, compare(listings, categories, update_stock=update_stock)))
    if not all(map(_is_complete, changes)):
        message = _("A product was deleted while the import ran. Import the file again to finish.")
        raise ShopError("import_outdated", message)
    variants = [edit for each in changes for edit in (*each.variants, *each.retired) if edit.new]
    # Before any product, as a checkout does.
    dropped = [pk for each in changes for pk in each.dropped_pictures]
    bereft = Variant.objects.filter(picture__in=dropped).values_list("pk", flat=True)
    stock.lock([*bereft, *(edit.old["id"] for edit in variants if edit.old)])
    levels = [(edit, edit.new.pop("stock")) for edit in variants if "stock" in edit.new]

    _save(Product, [each.product for each in changes])
    for change in changes:
        for edit in (*change.variants, *change.pictures.values()):
            if not edit.old:
                edit.new["product_id"] = _id(change.product)
    _save_pictures(changes)
    _save(Variant, variants)
    stock.count({_id(edit): level for edit, level in levels}, note="Import")
    Picture.objects.filter(pk__in=dropped).delete()
    _categorise([each for each in changes if each.recategorised], categories)
    index.refresh([_id(each.product) for each in changes])


def _is_complete(change: ProductChange) -> bool:
    """What the check took for an update may have nothing left to update."""
    priced = all(edit.old or "regular_price" in edit.new for edit in change.variants)
    return priced and bool(change.product.old or change.listing.name)


def _id(edit: Edit) -> int:
    return int((edit.old or edit.new)["id"])


def _save(model: type[models.Model], edits: list[Edit]) -> None:
    """Insert the new rows. In the others, write only the fields that differ."""
    manager = model._default_manager
    fresh = [edit for edit in edits if not edit.old]
    for edit, pk in zip(fresh, bulk.create(model, [edit.new for edit in fresh]), strict=True):
        edit.new["id"] = pk
    by_fields: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for edit in edits:
        if edit.old and edit.new:
            by_fields[tuple(sorted(edit.new))].append(model(**edit.old | edit.new))
    for names, changed in by_fields.items():
        # An upsert, because `bulk_update` takes several times as long.
        manager.bulk_create(
            changed, update_conflicts=True, update_fields=names, unique_fields=["id"]
        )


def _save_pictures(changes: list[ProductChange]) -> None:
    """And put their ids in the variants. Several rows of a price list may bring one picture."""
    edits = {
        (_id(change.product), link): edit
        for change in changes
        for link, edit in change.pictures.items()
    }
    _save(Picture, list(edits.values()))
    for change in changes:
        for edit in change.variants:
            if (link := edit.new.pop("picture", None)) is not None:
                edit.new["picture_id"] = _id(edits[_id(change.product), link]) if link else None


def _categorise(changes: list[ProductChange], categories: Categories) -> None:
    member = Product.categories.through
    wanted = {_id(each.product): each.listing.categories or [] for each in changes}
    leaving = [_id(each.product) for each in changes if each.leaves_categories]
    member.objects.filter(product__in=leaving).delete()
    rows = [
        (product, category)
        for product, paths in wanted.items()
        for category in dict.fromkeys(map(categories.make, paths))
    ]
    bulk.insert(member, "product_id, category_id", rows, "ON CONFLICT DO NOTHING")
