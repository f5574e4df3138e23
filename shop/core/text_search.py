"""Finding rows by any part of their text, such as a surname or half an email, through an index.

A model names its columns in `FOUND_BY`. The index is of trigrams: FTS5 on SQLite, `pg_trgm` on
PostgreSQL. The database keeps it up to date, so no write has to.
"""

import re
from collections.abc import Iterable

from django.db import connection
from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL

#: A shorter word has no trigram, and is looked for in every row that the other words leave.
SHORTEST = 3
MAX_WORDS = 10
_FEW = 1000


def words_of(text: str) -> list[str]:
    """What is in double quotes stays together."""
    return [phrase or word for phrase, word in re.findall(r'"([^"]+)"|(\S+)', text)]


def having(words: Iterable[str], model: type[Model], *paths: str) -> Q:
    """Rows of `model` with each of the words or phrases, in any case, in a row at one of `paths`.

    A path is "pk" for the row itself, which is the default, or leads through foreign keys.
    """
    if not (asked := [word.replace("\0", " ") for word in words if word][:MAX_WORDS]):
        return Q()
    routes = [path.split("__") for path in paths or ["pk"]]
    # In one row they are looked for together, since a rare word saves reading a common one.
    groups = [asked] if len(routes) == 1 else [[word] for word in asked]
    return Q(*(Q(*(_at(model, to, group) for to in routes), _connector=Q.OR) for group in groups))


def columns(model: type[Model]) -> tuple[str, ...]:
    return getattr(model, "FOUND_BY", ())


def index_name(model: type[Model]) -> str:
    return f"{model._meta.db_table}_trigrams"


def _at(model: type[Model], path: list[str], words: list[str]) -> Q:
    step, *rest = path
    if step == "pk":
        ids = _ids(model, words)
    else:
        related = model._meta.get_field(step).related_model
        assert isinstance(related, type)
        ids = related._base_manager.filter(_at(related, rest or ["pk"], words)).values_list("pk")
    # Given a subquery, a database may walk the whole table in order, hoping to fill a page early.
    few = [pk for (pk,) in ids.order_by()[:_FEW]]
    return Q((f"{step}__in", few if len(few) < _FEW else ids))


def _ids(model: type[Model], words: list[str]) -> QuerySet[Model, tuple[int]]:
    rows = model._base_manager.all()
    if connection.vendor == "sqlite" and (long := [w for w in words if len(w) >= SHORTEST]):
        name = index_name(model)
        phrases = " ".join('"{}"'.format(word.replace('"', '""')) for word in long)
        rows = rows.filter(
            pk__in=RawSQL(f"SELECT rowid FROM {name} WHERE {name} MATCH %s", [phrases])
        )
        words = [word for word in words if word not in long]
    for word in words:
        # SQLite's LIKE knows the cases of ASCII letters only.
        cases = (
            [word] if word.isascii() else sorted({word, word.lower(), word.title(), word.upper()})
        )
        anywhere = ((f"{column}__icontains", each) for column in columns(model) for each in cases)
        rows = rows.filter(Q(*anywhere, _connector=Q.OR))
    return rows.values_list("pk")
