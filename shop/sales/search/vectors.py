"""The meanings of products, as vectors: made in the background, and compared in memory."""

import threading
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Protocol, cast

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from numpy.typing import NDArray

from shop.core.lookups import Among
from shop.core.models import Shop
from shop.jobs import services as jobs
from shop.sales.models import Embedding, Product, SearchEntry

#: A second or two of work, after which other jobs have their turn.
BATCH = 64
#: Each write puts the work off by this long, so that it does not slow an import.
PAUSE = timedelta(seconds=2)

Vectors = NDArray[np.float32]


class Model(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""


def model() -> Model | None:
    """None if it is off, or is not on this machine."""
    name = settings.SHOP_SEARCH_MODEL
    return _load(settings.SHOP_SEARCH_MODEL_LOADER, name) if name else None


def fetch() -> bool:
    """Download the model, unless it is on this machine. Says whether it now is."""
    name = settings.SHOP_SEARCH_MODEL
    _load.cache_clear()
    return bool(name and import_string(settings.SHOP_SEARCH_MODEL_FETCHER)(name))


def make_soon() -> None:
    if settings.SHOP_SEARCH_MODEL:
        jobs.reschedule(make_some, at=timezone.now() + PAUSE)


def make_some() -> datetime | None:
    """The job. It embeds a batch of the products that wait, and comes back while there are any."""
    batch = dict(waiting().order_by("pk").values_list("pk", "gist")[:BATCH])
    if not batch or not (embedder := model()):
        return None
    lines = sorted({line for gist in batch.values() for line in gist.split("\n")})
    of_line = dict(zip(lines, embedder.embed(lines), strict=True))
    vectors = {pk: np.sum([of_line[x] for x in batch[pk].split("\n")], axis=0) for pk in batch}
    with transaction.atomic():
        # One writer at a time commits ids in their order, on which `_Memory` relies.
        Shop.objects.select_for_update(no_key=True).first()
        free = Product.objects.select_for_update(no_key=True, skip_locked=True).filter(pk__in=batch)
        entries = SearchEntry.objects.filter(pk__in=list(free.values_list("pk", flat=True)))
        unchanged = [pk for pk, gist in entries.values_list("pk", "gist") if gist == batch[pk]]
        Embedding.objects.filter(product__in=unchanged).delete()
        Embedding.objects.bulk_create(
            Embedding(product_id=pk, model=settings.SHOP_SEARCH_MODEL, vector=_packed(vectors[pk]))
            for pk in unchanged
        )
    return timezone.now()


def progress() -> tuple[int, int] | None:
    """How many products have their vectors, and of how many, while the job is at work."""
    if not jobs.is_scheduled(make_some):
        return None
    return current().count(), SearchEntry.objects.count()


def waiting() -> QuerySet[SearchEntry]:
    return SearchEntry.objects.filter(~Exists(current().filter(product=OuterRef("pk"))))


def current() -> QuerySet[Embedding]:
    return Embedding.objects.filter(model=settings.SHOP_SEARCH_MODEL)


def of(product_ids: Collection[int]) -> dict[int, Vectors]:
    rows = list(current().filter(Among("product", product_ids)).values_list("product", "vector"))
    if not rows:
        return {}
    vectors = _unpacked([vector for _pk, vector in rows]).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {pk: vector for (pk, _packed), vector in zip(rows, vectors, strict=True)}


def around(vector: Vectors, count: int) -> list[int]:
    """Roughly the nearest products, in no order. Some may have left the shop."""
    products, signs = _memory.read()
    if len(products) > count:
        differing = np.bitwise_count(signs ^ _signs(vector[None])).sum(axis=0, dtype=np.int64)
        # Ties go to the same products in every process.
        products = products[np.argpartition(differing << 48 | products, count)[:count]]
    return list(map(int, products))


def similar(product_id: int, limit: int) -> list[int]:
    """The products on sale that are most like this one, nearest first."""
    if (own := of([product_id]).get(product_id)) is None:
        return []
    others = of([pk for pk in around(own, 10 * limit + 50) if pk != product_id])
    return sorted(others, key=lambda pk: (-float(others[pk] @ own), pk))[:limit]


class _Memory:
    """The sign of each number of each vector: a bit, where the database has a byte."""

    lock, products, signs = threading.Lock(), np.empty(0, np.int64), np.empty((0, 0), np.uint64)
    #: The last row that was read. Rows are never changed, only replaced by later ones.
    last = (0, 0, b"")

    def read(self) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        """Add the rows that are new, or start again if the last one that was read has gone."""
        rows = current().order_by("pk").values_list("pk", "product", "vector")
        with self.lock:
            new = list(rows.filter(pk__gte=self.last[0])[:2])
            if new[:1] != [self.last]:
                self.last, self.products = _Memory.last, _Memory.products
            while new != [self.last] and (new := list(rows.filter(pk__gt=self.last[0])[:5000])):
                _pks, products, packed = zip(*new, strict=True)
                kept, signs = ~np.isin(self.products, products), _signs(_unpacked(packed))
                earlier = [self.signs.compress(kept, axis=1)] if kept.any() else []
                self.signs = np.hstack([*earlier, signs])
                self.products = np.concatenate([self.products[kept], products])
                self.last = (*new[-1][:2], bytes(new[-1][2]))
            return self.products, self.signs


_memory = _Memory()


@cache
def _load(loader: str, name: str) -> Model | None:
    return cast(Model | None, import_string(loader)(name))


def _packed(vector: Vectors) -> bytes:
    return bytes(np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes())


def _unpacked(packed: Sequence[bytes | memoryview]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)


def _signs(vectors: NDArray) -> NDArray[np.uint64]:
    """A column for each vector."""
    bits = np.packbits(np.pad(vectors > 0, [(0, 0), (0, -vectors.shape[1] % 64)]), axis=1)
    return np.ascontiguousarray(bits.view(np.uint64).T)
