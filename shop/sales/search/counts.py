"""One look at the index before a search, to learn which words exist and which are rare."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection

from shop.core.money import Money
from shop.sales.models import Label, Offer, Posting, Product, Spelling
from shop.sales.search.labels import Span
from shop.sales.search.questions import kind_term

#: Counting stops here, so that it costs the same in a catalogue of any size.
MANY = 1000


@dataclass
class Counts:
    #: How many products have each term, up to `MANY`.
    terms: dict[str, int] = field(default_factory=dict)
    #: The same for the spellings that were asked about. Those that no product has are left out.
    spellings: dict[str, int] = field(default_factory=dict)
    #: How many offers lie in the range of prices, up to `MANY`.
    priced: int = MANY
    #: The products that are at a sale price, unless there are `MANY` such offers.
    reduced: list[int] | None = None

    def of(self, terms: Collection[str]) -> int:
        return sum(self.terms.get(term, 0) for term in terms)


def count(
    terms: Collection[str],
    spellings: Collection[str],
    prices: tuple[Money, Money] | None,
    sales_at: datetime | None = None,
) -> Counts:
    """In one query, which the ORM cannot write: it has no count that stops early."""
    having = _up_to_many(f"{Posting._meta.db_table} WHERE term = asked.term")
    selects: list[str] = []
    parameters: list[str | int | None] = []
    if terms:
        rows = ", ".join(["(%s)"] * len(terms))
        selects.append(
            f"SELECT term, NULL, {having} "
            f"FROM (SELECT column1 AS term FROM (VALUES {rows}) AS given) AS asked"
        )
        parameters += terms
    if spellings:
        # A word that a typo is corrected to must be counted as a kind of thing too.
        selects.append(
            f"SELECT term, word, {having} FROM (SELECT column1 || term AS term, word "
            f"FROM {Spelling._meta.db_table}, (VALUES (''), (%s)) AS prefixes "
            f"WHERE word IN ({', '.join(['%s'] * len(spellings))})) AS asked"
        )
        parameters += [kind_term(""), *spellings]
    if prices:
        offers = _up_to_many(f"{Offer._meta.db_table} WHERE price BETWEEN %s AND %s")
        selects.append(f"SELECT NULL, NULL, {offers}")
        parameters += prices
    if sales_at:
        # The ids themselves: given a subquery, PostgreSQL walks every product to fill the page.
        selects.append(
            f"SELECT NULL, 'reduced', product_id FROM (SELECT product_id FROM "
            f"{Offer._meta.db_table} WHERE reduced AND (starts IS NULL OR starts <= %s) "
            "AND (ends IS NULL OR ends > %s) "
            f"LIMIT {MANY}) AS few"
        )
        parameters += [connection.ops.adapt_datetimefield_value(sales_at)] * 2

    counts, reduced = Counts(), []
    if selects:
        with connection.cursor() as cursor:
            cursor.execute(" UNION ALL ".join(selects), parameters)
            for term, word, number in cursor.fetchall():
                if term is None and word:
                    reduced.append(number)
                elif term is None:
                    counts.priced = number
                elif number:
                    counts.terms[term] = number
                    if word:
                        counts.spellings[word] = max(number, counts.spellings.get(word, 0))
    if sales_at and len(reduced) < MANY:
        counts.reduced = reduced
    return counts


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
