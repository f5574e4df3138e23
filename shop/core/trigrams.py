"""Making the indexes that `shop.core.text_search` reads.

They are built after migrations, and on SQLite dropped before them. A migration cannot hold them,
because there Django alters a table by copying it, which silently loses its triggers.
"""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

from shop.core.text_search import columns, index_name

logger = logging.getLogger(__name__)

_EVENTS = ("insert", "delete", "update")


def drop(using: str, plan: object = None, **_: Any) -> None:
    connection = connections[using]
    if connection.vendor != "sqlite" or not plan:
        return
    with transaction.atomic(using), connection.cursor() as cursor:
        for name in map(index_name, filter(columns, apps.get_models())):
            for event in _EVENTS:
                cursor.execute(f"DROP TRIGGER IF EXISTS {name}_{event}")
            cursor.execute(f"DROP TABLE IF EXISTS {name}")


def build(using: str, **_: Any) -> None:
    """Those that are missing. Each locks its table, so each has a transaction of its own."""
    connection = connections[using]
    if not (missing := _missing(connection)):
        return
    statements: Callable[..., Iterator[str]] = _for_sqlite
    if connection.vendor != "sqlite":
        if not (schema := _add_extension(connection)):
            return
        statements = partial(_for_postgres, schema)
    for model in missing:
        with transaction.atomic(using), connection.cursor() as cursor:
            if model in _missing(connection):
                for sql in statements(model._meta.db_table, index_name(model), columns(model)):
                    cursor.execute(sql)


def purge() -> None:
    """On SQLite, text that was overwritten stays in an index until its parts are merged."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for name in map(index_name, filter(columns, apps.get_models())):
                cursor.execute(f"INSERT INTO {name} ({name}) VALUES ('optimize')")


def _missing(connection: BaseDatabaseWrapper) -> list[type[Model]]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name FROM sqlite_master"
            if connection.vendor == "sqlite"
            else "SELECT relname FROM pg_class WHERE pg_table_is_visible(oid)"
        )
        names = {name for (name,) in cursor.fetchall()}
    searched = filter(columns, apps.get_models())
    return [
        each for each in searched if each._meta.db_table in names and index_name(each) not in names
    ]


def _for_sqlite(table: str, name: str, searched: tuple[str, ...]) -> Iterator[str]:
    def listed(row: str = "") -> str:
        return ", ".join(f'{row}"{column}"' for column in searched)

    yield (
        f"CREATE VIRTUAL TABLE {name} USING fts5({listed()}, "
        f"content={table}, content_rowid=id, columnsize=0, tokenize=trigram)"
    )
    yield f"INSERT INTO {name} ({name}) VALUES ('rebuild')"
    add = f"INSERT INTO {name} (rowid, {listed()}) VALUES (new.id, {listed('new.')});"
    remove = (
        f"INSERT INTO {name} ({name}, rowid, {listed()}) "
        f"VALUES ('delete', old.id, {listed('old.')});"
    )
    changed = f"WHEN ({listed('old.')}) IS NOT ({listed('new.')})"
    bodies = (f"BEGIN {add} END", f"BEGIN {remove} END", f"{changed} BEGIN {remove} {add} END")
    for event, body in zip(_EVENTS, bodies, strict=True):
        yield f"CREATE TRIGGER {name}_{event} AFTER {event} ON {table} {body}"


def _for_postgres(schema: str, table: str, name: str, searched: tuple[str, ...]) -> Iterator[str]:
    # As `icontains` writes it. With `fastupdate`, each search would also read a list of new rows.
    keys = ", ".join(f'UPPER("{column}"::text) {schema}.gin_trgm_ops' for column in searched)
    yield f"CREATE INDEX IF NOT EXISTS {name} ON {table} USING gin ({keys}) WITH (fastupdate = off)"


def _add_extension(connection: BaseDatabaseWrapper) -> str | None:
    """Gives its schema, which a host may have chosen."""
    try:
        with transaction.atomic(connection.alias), connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            cursor.execute(
                "SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'"
            )
            return str(cursor.fetchone()[0])
    except DatabaseError as error:
        logger.warning(
            "Staff's searches will read every row. Add the extension pg_trgm, and run `migrate` "
            "again. %s",
            str(error).partition("\n")[0],
        )
        return None
