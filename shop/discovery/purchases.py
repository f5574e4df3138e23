"""What sells, and what sells together: counted after the sale, so that no checkout waits for it.

Each payment, cancellation and return issues a document, so the new documents say what to count.
"""

from collections import defaultdict

from django.db import transaction
from django.db.models import F, Max, Sum

from shop.discovery.models import Companion, Tally
from shop.jobs.mail import mailbox
from shop.orders.models import Document, DocumentLine, Order, OrderLine
from shop.sales.models import Summary

#: With fewer, the pair would tell of one person's order.
MIN_BUYERS = 3
#: Companions come from a product's latest orders, so they cost the same however well it sells.
RECENT_ORDERS = 300
#: More than are shown, since some will be sold out.
MAX_COMPANIONS = 20

_NOT_SALES = (Order.Status.UNPAID, Order.Status.CANCELLED, Order.Status.EXPIRED)


def catch_up() -> None:
    """Count again for the products of each order that has a new document."""
    first = Tally.objects.values_list("last_document", flat=True).first() or 0
    # Documents are numbered under a lock, so none commits after one with a higher id.
    last = Document.objects.aggregate(last=Max("pk", default=0))["last"]
    if last <= first:
        return
    orders = Document.objects.filter(pk__gt=first, pk__lte=last).values("order")
    touched = OrderLine.objects.filter(order__in=orders, fee="").values_list("product", flat=True)
    invoiced = DocumentLine.objects.filter(product__in=touched).values_list("product")
    sold = dict(invoiced.annotate(Sum("quantity")).order_by("product_id"))
    companions = [each for product in sold for each in _companions(product)]
    with transaction.atomic():
        Tally.objects.get_or_create(pk=1)
        # Another process may have counted meanwhile, and seen more.
        if not Tally.objects.filter(last_document=first).update(last_document=last):
            return
        for product, units in sold.items():
            Summary.objects.filter(pk=product).update(sold=units)
            Companion.objects.filter(product=product).delete()
        Companion.objects.bulk_create(companions)


def _companions(product: int) -> list[Companion]:
    latest = OrderLine.objects.filter(product=product).order_by("-pk")[:RECENT_ORDERS]
    kept = OrderLine.objects.filter(
        order__in=latest.values("order"), fee="", quantity__gt=F("cancelled") + F("returned")
    ).exclude(order__status__in=_NOT_SALES)
    rows = list(kept.values_list("order", "order__email", "product").order_by())
    buyer_of = {order: mailbox(email) for order, email, other in rows if other == product}
    buyers: dict[int, set[str]] = defaultdict(set)
    for order, _email, other in rows:
        if order in buyer_of and other != product:
            buyers[other].add(buyer_of[order])
    most = sorted(((len(each), other) for other, each in buyers.items()), reverse=True)
    return [
        Companion(product_id=product, other_id=other, buyers=count)
        for count, other in most[:MAX_COMPANIONS]
        if count >= MIN_BUYERS
    ]
