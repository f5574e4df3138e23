"""Making the indexes that `shop.core.finding` reads.

They are built after migrations, and on SQLite dropped before them. A migration cannot hold them,
because there Django alters a table by copying it, which silently loses its triggers.
"""

import logging
from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.db import DatabaseError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from shop.core.finding import columns, index_name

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
    connection = connections[using]
    if connection.vendor != "sqlite" and not _add_extension(connection):
        return
    statements = _for_sqlite if connection.vendor == "sqlite" else _for_postgres
    with transaction.atomic(using), connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        for model in filter(columns, apps.get_models()):
            table, name = model._meta.db_table, index_name(model)
            if table in tables and name not in tables:
                for statement in statements(table, name, columns(model)):
                    cursor.execute(statement)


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


def _for_postgres(table: str, name: str, searched: tuple[str, ...]) -> Iterator[str]:
    # As `icontains` writes it. With `fastupdate`, each search would also read a list of new rows.
    keys = ", ".join(f'UPPER("{column}"::text) gin_trgm_ops' for column in searched)
    yield f"CREATE INDEX IF NOT EXISTS {name} ON {table} USING gin ({keys}) WITH (fastupdate = off)"


def _add_extension(connection: BaseDatabaseWrapper) -> bool:
    try:
        with transaction.atomic(connection.alias), connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
    except DatabaseError as error:
        logger.warning(
            "Staff's searches will read every row. Add the extension pg_trgm, and run `migrate` "
            "again. %s",
            str(error).partition("\n")[0],
        )
        return False
    return True
