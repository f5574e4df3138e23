"""The catalogue as staff look through it: drafts included, and by the starts of words."""

from typing import TypeVar

from django.db.models import Exists, ManyToManyRel, Model, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from shop.core.errors import NotFound
from shop.sales.models import Category, Label, Product, Variant
from shop.sales.search import counts, labels

Row = TypeVar("Row", Category, Product, Variant)


def find(model: type[Row], pk: int, *, lock: bool = False) -> Row:
    rows = model.objects.select_for_update(no_key=True) if lock else model.objects.all()
    if not (row := rows.filter(pk=pk).first()):
        names = {"thing": model._meta.verbose_name}
        raise NotFound(_("No %(thing)s has that id. Look it up in the list.") % names)
    return row


def search(products: QuerySet[Product], text: str) -> QuerySet[Product]:
    """Those in whose name, brand, handle or SKUs each word, or its stem, starts a word."""
    if not (asked := labels.asked(text)):
        return products.none() if text.strip() else products
    counted = counts.labelled({span for spans in asked for span in spans})
    rarest, *others = sorted(asked, key=lambda spans: max(map(counted.__getitem__, spans)))
    return products.filter(
        *(Exists(_labels(spans).filter(product=OuterRef("pk"))) for spans in others),
        pk__in=_labels(rarest).values("product"),
    )


def _labels(spans: list[labels.Span]) -> QuerySet[Label]:
    within = (Q(text__gte=first, text__lt=past) for first, past in spans)
    return Label.objects.filter(Q(*within, _connector=Q.OR))


def running_low(products: QuerySet[Product], level: int) -> QuerySet[Product]:
    """Those with a variant on sale that has at most `level` left."""
    low = Variant.objects.filter(is_active=True, stock__lte=level)
    return products.filter(pk__in=low.values("product"))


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
