"""Postings as query expressions. As ORM subqueries, they took longer to compile than to run."""

from collections.abc import Collection
from typing import Any

from django.db import connection, models
from django.db.models.expressions import RawSQL

from shop.sales.models import Posting
from shop.sales.search.matching import Match, Need

_POSTINGS = Posting._meta.db_table
#: More than any score.
_WISH = 10**9


class _OfProduct(models.Func):
    """SQL about the product whose id is in the field `product`. `{}` marks where the id goes."""

    def __init__(self, product: str, sql: str, parameters: list[str | int]) -> None:
        super().__init__(models.F(product))
        self.sql, self.parameters = sql, parameters

    def as_sql(self, compiler: Any, *_: Any, **__: Any) -> tuple[str, Any]:
        column, _none = compiler.compile(self.get_source_expressions()[0])
        return self.sql.format(column), self.parameters


class Has(_OfProduct):
    output_field = models.BooleanField()

    def __init__(self, product: str, need: Need) -> None:
        condition, parameters = _meets(need)
        sql = f"EXISTS (SELECT 1 FROM {_POSTINGS} WHERE product_id = {{}} AND {condition})"
        super().__init__(product, sql, parameters)


class Score(_OfProduct):
    output_field = models.BigIntegerField()

    def __init__(self, product: str, match: Match) -> None:
        score, parameters = _score(match)
        rows = f"{_POSTINGS} WHERE product_id = {{}} AND {_among(match.worth)}"
        sql = f"COALESCE((SELECT {score} FROM {rows}), 0)"
        super().__init__(product, sql, [*parameters, *match.worth])


def best(match: Match, most: int) -> list[int]:
    """The products that meet the needs and have the highest `Score`, in one pass over the index."""
    terms = set(match.worth).union(*(need.terms for need in match.needs))
    meets = [_meets(need) for need in match.needs]
    having = " AND ".join(f"MAX(CASE WHEN {sql} THEN 1 ELSE 0 END) = 1" for sql, _ in meets)
    score, parameters = _score(match)
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT product_id FROM {_POSTINGS} WHERE {_among(terms)} GROUP BY product_id "
            f"HAVING {having} ORDER BY {score} DESC, product_id DESC LIMIT {most:d}",
            [*terms, *(each for _, own in meets for each in own), *parameters],
        )
        return [pk for (pk,) in cursor.fetchall()]


def _score(match: Match) -> tuple[str, list[str | int]]:
    """Over one product's postings. A term that has no worth adds nothing."""
    cases = " ".join(f"WHEN %s THEN {worth:d}" for worth in match.worth.values())
    wishes = [terms for wish in match.wishes if (terms := wish & match.worth.keys())]
    parts = [f"SUM(weight * CASE term {cases} ELSE 0 END)"]
    parts += [f"MAX(CASE WHEN {_among(wish)} THEN {_WISH} ELSE 0 END)" for wish in wishes]
    return " + ".join(parts), [*match.worth, *(term for wish in wishes for term in wish)]


def products_with(need: Need) -> RawSQL:
    condition, parameters = _meets(need)
    return RawSQL(f"SELECT product_id FROM {_POSTINGS} WHERE {condition}", parameters)


def _meets(need: Need) -> tuple[str, list[str | int]]:
    enough = f" AND weight >= {need.weight:d}" if need.weight else ""
    return _among(need.terms) + enough, list(need.terms)


def _among(terms: Collection[str]) -> str:
    return f"term IN ({', '.join(['%s'] * len(terms))})"
