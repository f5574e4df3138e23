"""Postings as query expressions."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from django.db import connection, models
from django.db.models.expressions import RawSQL

from shop.sales.models import Posting
from shop.sales.search.matching import Match, Need

_POSTINGS = Posting._meta.db_table
#: More than any score.
_WISH = 10**9

Terms = tuple[str, ...]
_SQL = tuple[str, list[str | int]]


class Wanted(NamedTuple):
    """A `Need`, as a query takes it."""

    terms: Terms
    weight: int | None = None

    @classmethod
    def of(cls, need: Need) -> "Wanted":
        return cls(tuple(need.terms), need.weight or None)


class Ranking(NamedTuple):
    """A `Match`'s order, as a query takes it. A term that has no worth counts for no wish."""

    terms: Terms
    worth: tuple[int, ...]
    wishes: tuple[Terms, ...]

    @classmethod
    def of(cls, match: Match) -> "Ranking":
        wishes = (tuple(wish & match.worth.keys()) for wish in match.wishes)
        return cls(tuple(match.worth), tuple(match.worth.values()), tuple(filter(None, wishes)))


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

    def __init__(self, product: str, need: Wanted) -> None:
        condition, parameters = _meets(need)
        sql = f"EXISTS (SELECT 1 FROM {_POSTINGS} WHERE product_id = {{}} AND {condition})"
        super().__init__(product, sql, parameters)


class Score(_OfProduct):
    output_field = models.BigIntegerField()

    def __init__(self, product: str, ranking: Ranking) -> None:
        score, parameters = _score(ranking)
        rows = f"{_POSTINGS} WHERE product_id = {{}} AND {_among(ranking.terms)}"
        sql = f"COALESCE((SELECT {score} FROM {rows}), 0)"
        super().__init__(product, sql, [*parameters, *ranking.terms])


def products_with(need: Wanted) -> RawSQL:
    condition, parameters = _meets(need)
    return RawSQL(f"SELECT product_id FROM {_POSTINGS} WHERE {condition}", parameters)


def best(match: Match, most: int) -> list[int]:
    """The products that meet the needs and have the highest `Score`, in one pass over the index."""
    terms = list(set(match.worth).union(*(need.terms for need in match.needs)))
    meets = [_meets(Wanted.of(need)) for need in match.needs]
    having = " AND ".join(f"MAX(CASE WHEN {sql} THEN 1 ELSE 0 END) = 1" for sql, _ in meets)
    score, parameters = _score(Ranking.of(match))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT product_id FROM {_POSTINGS} WHERE {_among(terms)} GROUP BY product_id "
            f"HAVING {having} ORDER BY {score} DESC, product_id DESC LIMIT {most:d}",
            [*terms, *(each for _, own in meets for each in own), *parameters],
        )
        return [pk for (pk,) in cursor.fetchall()]


def _score(ranking: Ranking) -> _SQL:
    """Over one product's postings."""
    cases = " ".join(["WHEN %s THEN %s"] * len(ranking.terms))
    parts = [f"SUM(weight * CASE term {cases} ELSE 0 END)"]
    parts += [f"MAX(CASE WHEN {_among(wish)} THEN {_WISH} ELSE 0 END)" for wish in ranking.wishes]
    pairs: Any = zip(ranking.terms, ranking.worth, strict=True)
    return " + ".join(parts), list(chain(*pairs, *ranking.wishes))


def _meets(need: Wanted) -> _SQL:
    if need.weight is None:
        return _among(need.terms), [*need.terms]
    return f"{_among(need.terms)} AND weight >= %s", [*need.terms, need.weight]


def _among(terms: Sequence[str]) -> str:
    return f"term IN ({', '.join(['%s'] * len(terms))})"
