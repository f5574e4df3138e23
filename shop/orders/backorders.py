"""The units that orders have been promised, and which of them the shelf cannot cover yet."""

from collections.abc import Iterable

from django.db.models import F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from shop.orders.models import OrderLine

_UNSENT = F("quantity") - F("cancelled") - F("shipped")


def promised(variant_ids: Iterable[int]) -> dict[int, int]:
    """By variant, the units that have left its stock but not the shelf. Unpaid orders count."""
    lines = _unsent().filter(variant__in=list(variant_ids))
    return dict(lines.values_list("variant").annotate(units=Sum(_UNSENT)))


def waiting() -> QuerySet[OrderLine]:
    """The lines that wait for goods. What comes goes to those who ordered first."""
    later = _unsent().filter(variant=OuterRef("variant"), pk__gt=OuterRef("pk"))
    behind = Subquery(later.values("variant").annotate(units=Sum(_UNSENT)).values("units"))
    return _unsent().filter(variant__stock__lt=0).filter(variant__stock__lt=-Coalesce(behind, 0))


def _unsent() -> QuerySet[OrderLine]:
    return OrderLine.objects.filter(quantity__gt=F("cancelled") + F("shipped")).order_by()
