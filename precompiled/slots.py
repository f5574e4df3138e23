"""The placeholders that stand for a statement's arguments while its SQL is written."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

_FIXED = (type(None), bool, Enum, range)
_FIELDS: dict[type, type[models.Field]] = {
    str: models.TextField,
    int: models.BigIntegerField,
    Decimal: models.DecimalField,
    UUID: models.UUIDField,
    datetime: models.DateTimeField,
    date: models.DateField,
}


class Slot(models.Expression):
    """It compiles to itself as a parameter, so that each call can put a value in its place."""

    def __init__(self, place: int, kind: type) -> None:
        field = next((_FIELDS[base] for base in kind.__mro__ if base in _FIELDS), None)
        if field is None:
            raise TypeError(f"A precompiled statement cannot take a {kind.__name__}.")
        super().__init__(field())
        self.place, self.is_plain = place, kind in (str, int)

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def filled(self, values: Sequence[object], connection: BaseDatabaseWrapper) -> object:
        value = values[self.place]
        return value if self.is_plain else self.output_field.get_db_prep_value(value, connection)


def shape(argument: object, values: list[object]) -> Any:
    """What the SQL depends on. All else is added to `values`, and leaves only its type."""
    if isinstance(argument, tuple):
        return type(argument), *[shape(each, values) for each in argument]
    if isinstance(argument, _FIXED):
        return argument
    values.append(argument)
    return type(argument)


def standing_for(outline: Any, places: Iterator[int]) -> Any:
    """An argument of this shape, with a slot for each value."""
    if isinstance(outline, tuple):
        kind, *parts = outline
        made = [standing_for(each, places) for each in parts]
        return kind(*made) if hasattr(kind, "_fields") else kind(made)
    return outline if isinstance(outline, _FIXED) else Slot(next(places), outline)


def fill(
    parameters: Sequence[object], values: Sequence[object], connection: BaseDatabaseWrapper
) -> list[Any]:
    return [p.filled(values, connection) if isinstance(p, Slot) else p for p in parameters]
