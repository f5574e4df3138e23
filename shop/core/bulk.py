"""Inserting many rows. `bulk_create` spends several times as long on a row as the database does."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import connection, connections, models

#: Values in one statement. Short ones come again, so the database need not read each anew.
_MAX_VALUES = 2000
#: The drivers take these as they are.
_PLAIN = models.BooleanField | models.CharField | models.IntegerField | models.TextField


def insert(
    model: type[models.Model], columns: str, rows: Sequence[Sequence[Any]], ending: str = ""
) -> list[Any]:
    """Rows of values as the driver takes them. Gives what an `ending` of RETURNING asks for."""
    width = columns.count(",") + 1
    start = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES"
    mark, size = f"({', '.join(['%s'] * width)})", _MAX_VALUES // width
    returned: list[Any] = []
    with connection.cursor() as cursor:
        for batch in (rows[at : at + size] for at in range(0, len(rows), size)):
            marks = ", ".join([mark] * len(batch))
            cursor.execute(f"{start} {marks} {ending}", list(chain.from_iterable(batch)))
            returned += cursor.fetchall() if cursor.description else []
    return returned


def create(model: type[models.Model], rows: Sequence[Mapping[str, Any]]) -> list[int]:
    """Rows by their fields' attribute names, with defaults for the rest. Gives their ids."""
    has_ids = bool(rows) and "id" in rows[0]
    fields = [field for field in model._meta.concrete_fields if has_ids or not field.primary_key]
    database, columns = connections["default"], []
    for field in fields:
        default = field.get_default()
        values = [row.get(field.attname, default) for row in rows]
        if not isinstance(field, _PLAIN | models.ForeignKey):
            prepared = field.get_db_prep_save(default, database)
            values = [
                prepared if each is default else field.get_db_prep_save(each, database)
                for each in values
            ]
        columns.append(values)
    names = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    made = insert(model, names, list(zip(*columns, strict=True)), "RETURNING id")
    # Ids rise in the order of the rows, whatever the order in which they are returned.
    return sorted(pk for (pk,) in made)
