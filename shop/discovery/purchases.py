"""What sells, and what sells together: counted after the sale, so that no checkout waits for it.

Each payment, cancellation and return issues a document, so the new documents say what to count.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest

from django.db import transaction
from django.db.models import F, Max, Sum, Window
from django.db.models.functions import DenseRank

from shop.discovery.models import Companion, Tally
from shop.jobs.mail import mailbox
from shop.orders.models import Document, DocumentLine, Order, OrderLine
from shop.sales.models import Summary

#: With fewer, the pair would tell of one person's order.
MIN_BUYERS = 3
#: Companions come from a product's latest orders.
RECENT_ORDERS = 300
#: More than are shown, since some will be sold out.
MAX_COMPANIONS = 20
BATCH = 500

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
    ids = list(sold)
    batches = [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
    companions = [each for batch in batches for each in _companions(batch)]
    with transaction.atomic():
        Tally.objects.get_or_create(pk=1)
        # Another process may have counted meanwhile, and seen more.
        if not Tally.objects.filter(last_document=first).update(last_document=last):
            return
        # In the order of their ids, in which the index locks them too.
        summaries = [Summary(pk=product, sold=units) for product, units in sold.items()]
        Summary.objects.bulk_create(
            summaries, BATCH, update_conflicts=True, update_fields=["sold"], unique_fields=["pk"]
        )
        for batch in batches:
            Companion.objects.filter(product__in=batch).delete()
        Companion.objects.bulk_create(companions)


def _companions(products: list[int]) -> Iterator[Companion]:
    kept = OrderLine.objects.filter(fee="", quantity__gt=F("cancelled") + F("returned")).order_by()
    sales = kept.filter(product__in=products).exclude(order__status__in=_NOT_SALES)
    age = Window(DenseRank(), partition_by="product", order_by="-order_id")
    latest = sales.annotate(age=age).filter(age__lte=RECENT_ORDERS)
    baskets: dict[int, set[int]] = defaultdict(set)
    lines = kept.filter(order__in=latest.values("order"))
    for order, product in lines.values_list("order", "product"):
        baskets[order].add(product)
    buyers: dict[int, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for product, order, email in latest.values_list("product", "order", "order__email"):
        buyer = mailbox(email)
        for other in baskets[order] - {product}:
            buyers[product][other].add(buyer)
    for product, others in buyers.items():
        most = nlargest(MAX_COMPANIONS, ((len(each), other) for other, each in others.items()))
        for count, other in most:
            if count >= MIN_BUYERS:
                yield Companion(product_id=product, other_id=other, buyers=count)
