"""The placeholders that stand for a statement's arguments while its SQL is written."""

from collections.abc import Hashable, Sequence
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression, Field, Value


class Slot(Expression):
    """It compiles to itself as a parameter, so that each call can put a value in its place."""

    def __init__(self, place: tuple[int, ...], kind: Field) -> None:
        super().__init__(kind)
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]

    def filled(self, arguments: Any, connection: BaseDatabaseWrapper) -> object:
        for index in self.place:
            arguments = arguments[index]
        return self.output_field.get_db_prep_value(arguments, connection)


def shape(value: object) -> Hashable:
    """What the SQL depends on. Calls whose arguments have the same shape share a statement."""
    if isinstance(value, tuple):
        return tuple(map(shape, value))
    return value if _is_fixed(value) else type(value)


def standing_for(value: object, place: tuple[int, ...] = ()) -> Any:
    if isinstance(value, tuple):
        return tuple(standing_for(each, (*place, n)) for n, each in enumerate(value))
    return value if _is_fixed(value) else Slot(place, Value(value).output_field)


def fill(
    parameters: Sequence[object], arguments: tuple[object, ...], connection: BaseDatabaseWrapper
) -> list[Any]:
    return [p.filled(arguments, connection) if isinstance(p, Slot) else p for p in parameters]


def _is_fixed(value: object) -> bool:
    return value is None or isinstance(value, bool)
