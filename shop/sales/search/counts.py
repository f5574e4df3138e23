"""Counts that stop early, which the ORM cannot write, for the lists that staff see."""

from collections.abc import Collection

from django.db import connection

from shop.sales.models import Label, Product
from shop.sales.search.fulltext import MANY
from shop.sales.search.labels import Span

__all__ = ["MANY", "labelled", "members"]


def labelled(spans: Collection[Span]) -> dict[Span, int]:
    """How many labels lie in each span, up to `MANY`."""
    number = _up_to_many(f"{Label._meta.db_table} WHERE text >= %s AND text < %s")
    with connection.cursor() as cursor:
        ends = [end for span in spans for end in span]
        cursor.execute(f"SELECT {', '.join([number] * len(spans))}", ends)
        return dict(zip(spans, cursor.fetchone(), strict=True))


def members(category_ids: Collection[int]) -> dict[int, int]:
    """How many products lie directly in each category, drafts too, up to `MANY`."""
    if not category_ids:
        return {}
    links = Product.categories.through._meta.db_table
    number = _up_to_many(f"{links} WHERE category_id = %s")
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join([number] * len(category_ids))}", list(category_ids))
        return dict(zip(category_ids, cursor.fetchone(), strict=True))


def _up_to_many(rows: str) -> str:
    return f"(SELECT count(*) FROM (SELECT 1 FROM {rows} LIMIT {MANY}) AS few)"
