"""Compiling a statement, and running it. This is the one file that uses the ORM's insides."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, wraps
from itertools import count
from typing import Any, TypeVar, TypeVarTuple

from django.core.exceptions import EmptyResultSet
from django.db import connections, router, transaction
from django.db.models import QuerySet
from django.db.models.query import (
    FlatValuesListIterable,
    ModelIterable,
    ValuesListIterable,
    get_related_populators,
)
from django.db.models.sql import UpdateQuery

from precompiled import slots

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")

#: For each function. The shape that has gone unused for longest makes room.
MAX_SHAPES = 256

#: The rows to update, and the keywords that `QuerySet.update` would take.
Changes = tuple[QuerySet[Any], dict[str, Any]]


def select(build: Callable[[*Arguments], QuerySet[Any, Row]]) -> Callable[[*Arguments], list[Row]]:
    """Gives model instances, with any `select_related`, or the rows of a `values_list`."""
    return _once_for_each_shape(build, _Select)


def update(build: Callable[[*Arguments], Changes]) -> Callable[[*Arguments], int]:
    """Gives the number of rows that matched."""
    return _once_for_each_shape(build, _Update)


def _once_for_each_shape(
    build: Callable[[*Arguments], Any], kind: "type[_Select | _Update]"
) -> Callable[[*Arguments], Any]:
    @lru_cache(MAX_SHAPES)
    def statement(shape: Hashable) -> _Select | _Update:
        return kind(build(*slots.standing_for(shape, count())))

    @wraps(build)
    def run(*arguments: *Arguments) -> Any:
        values: list[object] = []
        return statement(slots.shape(arguments, values)).run(values)

    return run


class _Select:
    def __init__(self, rows: Any) -> None:
        self.rows = rows
        self.compiled: dict[str, tuple[str, Any, Callable[[Any], list[Any]]]] = {}

    def run(self, values: list[object]) -> list[Any]:
        # A site's routers choose the database anew for each call.
        connection = connections[alias := self.rows.db]
        # Outside a transaction a lock is a mistake, which the compiler is left to refuse.
        locks_in_vain = self.rows.query.select_for_update and connection.get_autocommit()
        if alias not in self.compiled or locks_in_vain:
            compiler = self.rows.query.chain().get_compiler(alias)
            try:
                sql, parameters = compiler.as_sql()
            except EmptyResultSet:
                return []
            self.compiled[alias] = sql, parameters, _reader(self.rows, compiler)
        sql, parameters, read = self.compiled[alias]
        with connection.cursor() as cursor:
            cursor.execute(sql, slots.fill(parameters, values, connection))
            return read(cursor.fetchall())


class _Update:
    def __init__(self, changes: Any) -> None:
        rows, keywords = changes
        self.query: Any = rows.query.chain(UpdateQuery)
        self.query.add_update_values(keywords)
        if rows.query.is_sliced or self.query.related_updates or len(self.query.alias_map) > 1:
            raise TypeError("A precompiled update takes no slice, and reads one table.")
        self.compiled: dict[str, tuple[str, Any]] = {}

    def run(self, values: list[object]) -> int:
        connection = connections[alias := router.db_for_write(self.query.model)]
        if alias not in self.compiled:
            try:
                self.compiled[alias] = self.query.clone().get_compiler(alias).as_sql()
            except EmptyResultSet:
                return 0
        sql, parameters = self.compiled[alias]
        with transaction.mark_for_rollback_on_error(alias), connection.cursor() as cursor:
            cursor.execute(sql, slots.fill(parameters, values, connection))
            return int(cursor.rowcount)


def _reader(rows: Any, compiler: Any) -> Callable[[Any], list[Any]]:
    """What turns the database's rows into those that the queryset would give."""
    make = _maker(rows, compiler)
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    return lambda found: list(map(make, compiler.apply_converters(found, converters)))


def _maker(rows: Any, compiler: Any) -> Callable[[list[Any]], Any]:
    if rows._iterable_class is FlatValuesListIterable:
        return lambda row: row[0]
    if rows._iterable_class is ValuesListIterable:
        return lambda row: tuple(row[: compiler.col_count])
    if rows._iterable_class is not ModelIterable or rows._prefetch_related_lookups:
        raise TypeError("A precompiled select gives instances or a values_list, with no prefetch.")

    own: Iterable[int] = compiler.klass_info["select_fields"]
    names = [compiler.select[at][0].target.attname for at in own]
    related = get_related_populators(compiler.klass_info, compiler.select, compiler.using)  # type: ignore[call-arg]

    def instance(row: list[Any]) -> Any:
        made = rows.model.from_db(compiler.using, names, [row[at] for at in own])
        for each in related:
            each.populate(row, made)
        for name, at in compiler.annotation_col_map.items():
            setattr(made, name, row[at])
        return made

    return instance
