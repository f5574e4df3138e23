"""Which products have which terms, from the database's full-text index over `SearchEntry`.

That is FTS5 on SQLite, and a `tsvector` on PostgreSQL. Neither ranks: PostgreSQL has no BM25, and
either would have to score every match.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db import connection
from django.db.models.expressions import RawSQL

#: Reading stops at this many products, so that it costs the same in a catalogue of any size.
MANY = 1000


@dataclass(frozen=True)
class Having:
    """Products with a term of each group in `every`, unless they have one of each in `unless`.

    A term that ends in "*" stands for all that start like it.
    """

    every: Sequence[Collection[str]]
    unless: Sequence[Collection[str]] = ()

    def subquery(self, besides: Collection[int] = ()) -> RawSQL:
        """The ids of all of them, and of some other products."""
        select, query = self._sql()
        if besides:
            ids = ", ".join(f"{pk:d}" for pk in besides)
            select += f" UNION ALL SELECT id FROM sales_product WHERE id IN ({ids})"
        return RawSQL(select, [query])

    def _sql(self) -> tuple[str, str]:
        if connection.vendor == "sqlite":
            select = "SELECT rowid AS id FROM sales_fulltext WHERE sales_fulltext MATCH %s"
            quoted, either, both, unless, starting = '"{}"', " OR ", " AND ", " NOT ", ('*"', '"*')
        else:
            # Shown the terms, it may read the whole table, hoping to reach a limit early.
            select = "SELECT product_id AS id FROM sales_searchentry "
            select += "WHERE lexemes @@ (SELECT %s::tsquery)"
            quoted, either, both, unless, starting = "'{}'", " | ", " & ", " & !", ("*'", "':*")
        sides = (
            both.join(f"({either.join(map(quoted.format, sorted(group)))})" for group in side)
            for side in (self.every, self.unless)
        )
        return select, unless.join(f"({side})" for side in sides if side).replace(*starting)


def ids(*conditions: Having) -> list[list[int]]:
    """For each condition, up to `MANY` of the products that meet it, in no order. One query."""
    if not conditions:
        return []
    selects, queries = zip(*(each._sql() for each in conditions), strict=True)
    # As text, because a thousand rows take far longer to fetch than one.
    listed = "group_concat(id)" if connection.vendor == "sqlite" else "string_agg(id::text, ',')"
    column, distinct = f"(SELECT {listed} FROM ({selects[0]} LIMIT {MANY}) AS few)", [*set(queries)]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join([column] * len(distinct))}", distinct)
        found = dict(zip(distinct, cursor.fetchone(), strict=True))
    return [list(map(int, found[each].split(","))) if found[each] else [] for each in queries]
