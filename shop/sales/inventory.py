"""The catalogue as staff look through it: drafts included, and by literal text."""

from typing import TypeVar

from django.db.models import Exists, ManyToManyRel, Model, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from shop.core.errors import NotFound
from shop.sales.models import Category, Product, Variant
from shop.sales.search import words

MAX_WORDS = 10

Row = TypeVar("Row", Category, Product, Variant)


def find(model: type[Row], pk: int, *, lock: bool = False) -> Row:
    rows = model.objects.select_for_update(no_key=True) if lock else model.objects.all()
    if not (row := rows.filter(pk=pk).first()):
        names = {"thing": model._meta.verbose_name}
        raise NotFound(_("No %(thing)s has that id. Look it up in the list.") % names)
    return row


def search(products: QuerySet[Product], text: str) -> QuerySet[Product]:
    """Those with every word, or its stem, in the name, brand or handle, or with the SKU."""
    if not (text := text.strip()):
        return products
    every_word = Q()
    for word in text.split()[:MAX_WORDS]:
        anywhere = Q()
        for form in {word, words.term(words.fold(word)) or word}:
            anywhere |= Q(name__icontains=form) | Q(brand__icontains=form)
            anywhere |= Q(handle__icontains=form)
        every_word &= anywhere
    with_sku = Variant.objects.filter(sku__icontains=text).values("product")
    return products.filter(every_word | Q(pk__in=with_sku))


def running_low(products: QuerySet[Product], level: int) -> QuerySet[Product]:
    """Those with a variant on sale that has at most `level` left."""
    low = Variant.objects.filter(product=OuterRef("pk"), is_active=True, stock__lte=level)
    return products.filter(Exists(low))


def named_by(model: type[Row], ids: list[int]) -> list[Model]:
    """Rows of other apps that list these. A coupon that lost its one category would cover all."""
    return [
        row
        for link in model._meta.get_fields(include_hidden=True)
        if isinstance(link, ManyToManyRel) and link.related_model is not Product
        for row in link.field.model._default_manager.filter(
            **{f"{link.field.name}__in": ids}
        ).distinct()
    ]
