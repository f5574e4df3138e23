"""Each product's public reviews, summed up where lists can show them and sort by them."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Sum

from shop.reviews.models import Review
from shop.sales.models import Summary

#: A product ranks as if it also had this many reviews of three stars, so a few say little.
DOUBT, MIDDLING = 5, 3


@transaction.atomic(savepoint=False)
def refresh(product_ids: Iterable[int]) -> None:
    """Call after reviews are written, hidden or deleted in bulk. A single one needs no call."""
    for pk in sorted(set(product_ids)):
        lock(pk)
        public = Review.objects.filter(product=pk, is_hidden=False)
        sums = public.aggregate(count=Count("pk"), stars=Sum("rating", default=0))
        count, stars = sums["count"], sums["stars"]
        merit = (stars + DOUBT * MIDDLING) / (count + DOUBT) if count else 0
        Summary.objects.filter(pk=pk).update(reviews=count, stars=stars, merit=merit)


def lock(product_id: int) -> None:
    """So that of two reviews at once, the later sees both."""
    Summary.objects.filter(pk=product_id).select_for_update().exists()


def refresh_missing() -> None:
    """As after an upgrade."""
    missing = Review.objects.filter(is_hidden=False, product__summary__reviews=0)
    refresh(missing.values_list("product", flat=True))
