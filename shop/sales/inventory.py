"""The catalogue as staff look through it: drafts included, and by the starts of words."""

import re
from collections.abc import Collection
from typing import TypeVar

from django.db.models import ManyToManyRel, Model, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from shop.core.errors import NotFound
from shop.sales.categories import Tree
from shop.sales.models import Category, Product, TimedSale, Variant
from shop.sales.search import fulltext, labels

Row = TypeVar("Row", Category, Product, TimedSale, Variant)
#: The fields by which a variant is known, each with an index.
CODES = ("sku", "barcode")


def find(model: type[Row], pk: int, *, lock: bool = False) -> Row:
    rows = model.objects.select_for_update(no_key=True) if lock else model.objects.all()
    if not (row := rows.filter(pk=pk).first()):
        names = {"thing": model._meta.verbose_name}
        raise NotFound(_("No %(thing)s has that id. Look it up in the list.") % names)
    return row


def search(products: QuerySet[Product], text: str) -> QuerySet[Product]:
    """Those in whose name, brand, handle or codes each word, or its stem, starts a word."""
    if not (asked := labels.asked(text)):
        return products.none() if text.strip() else products
    # Given a subquery, a database may walk the whole table in order, hoping to fill a page early.
    [ids] = fulltext.ids(having := fulltext.Having(asked))
    return products.filter(pk__in=ids if len(ids) < fulltext.MANY else having.subquery())


def members(category_ids: Collection[int]) -> dict[int, int]:
    """How many products lie directly in each category, up to `fulltext.MANY`."""
    links = Product.categories.through.objects.filter(category=OuterRef("pk"))
    few = Subquery(
        links.values("pk")[: fulltext.MANY], template="(SELECT count(*) FROM (%(subquery)s) AS few)"
    )
    return dict(Category.objects.filter(pk__in=category_ids).values_list("pk", few))


def within(products: QuerySet[Product], category_ids: Collection[int]) -> QuerySet[Product]:
    """Those in these categories, or in any inside them."""
    links = Product.categories.through.objects
    inside = links.filter(category__in=Tree().with_descendants(category_ids))
    return products.filter(pk__in=inside.values("product"))


def running_low(products: QuerySet[Product], level: int) -> QuerySet[Product]:
    """Those with a variant on sale that has at most `level` left."""
    low = Variant.objects.filter(is_active=True, stock__lte=level)
    return products.filter(pk__in=low.values("product"))


def named_by(model: type[Row], ids: list[int]) -> list[Model]:
    """Rows of other apps that list these. A coupon that lost its one category would cover all."""
    return [
        row
        for link in model._meta.get_fields(include_hidden=True)
        if isinstance(link, ManyToManyRel) and link.related_model not in (Product, TimedSale)
        for row in link.field.model._default_manager.filter(
            **{f"{link.field.name}__in": ids}
        ).distinct()
    ]


def on_sale(text: str) -> QuerySet[Variant]:
    """The variants with this code, or else those that `search` finds by name and options."""
    variants = Variant.objects.filter(is_active=True, product__status=Product.Status.ACTIVE)
    variants = variants.select_related("product").order_by("product_id", "position", "pk")
    if not (text := text.strip()):
        return variants
    spellings = {text, text.upper()}
    coded = Q(*((f"{code}__in", spellings) for code in CODES), _connector=Q.OR)
    if exact := list(Variant.objects.filter(coded).values_list("pk", flat=True)[: fulltext.MANY]):
        return variants.filter(pk__in=exact)
    words, products = text.split()[: labels.MAX_WORDS], Product.objects.all()
    # The index has no options, so the last words are tried as those: "oxford shirt blue XL".
    for end in range(len(words), 0, -1):
        named = variants.filter(product__in=search(products, " ".join(words[:end])))
        if named.exists():
            options = (Q(options__iregex=rf'["/ ]{re.escape(word)}["/ ]') for word in words[end:])
            return named.filter(*options)
    return variants.none()
