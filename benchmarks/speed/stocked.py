"""Shops that sell the plain catalogue. Each takes a while to build, so sections share them."""

import atexit
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from benchmarks.speed import postgres
from benchmarks.speed.processes import Place, Unavailable, new_shop

#: As behind a proxy, so that each guest has limits of their own.
_SETTINGS = {"FORWARDED_ALLOW_IPS": "127.0.0.1", "LOG_LEVEL": "warning"}
_kept = ExitStack()
atexit.register(_kept.close)


@contextmanager
def on_sqlite(products: int) -> Iterator[Place]:
    """A copy, which a section may change."""
    with new_shop(**_SETTINGS) as shop:
        shutil.copytree(_stocked(products).folder, shop.folder, dirs_exist_ok=True)
        yield shop


@cache
def on_postgres(products: int) -> Place:
    (url,) = _kept.enter_context(postgres.databases("shop"))
    return _stocked(products, DATABASE_URL=url)


@cache
def _stocked(products: int, **variables: str) -> Place:
    shop = _kept.enter_context(new_shop(**_SETTINGS, **variables))
    with shop.worker("ours.plain_shop") as worker:
        if not worker.ask("open_to_guests", products):
            raise Unavailable("`python -m agentcore fetch` gets the embedding model.")
    return shop
