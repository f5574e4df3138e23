"""Orders as staff look through them."""

import re

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Upper
from django.db.models.lookups import Exact

from shop.core import text_search
from shop.orders import funds
from shop.orders.models import Order, OrderLine, Parcel
from shop.payments import disputes

#: "1042", "#1042", or "Order 1042" as on a bank statement.
_NUMBER = re.compile(r"(?:[^\W\d]+\s+)?#?([0-9]{1,18})")


def matching(orders: QuerySet[Order], text: str) -> QuerySet[Order]:
    """Those with this email, number or tracking number, or else with this in email or name."""
    if not (text := text.strip()):
        return orders
    if "@" in text and Order.objects.filter(email=text.lower()).exists():
        return orders.filter(email=text.lower())
    parcels = Parcel.objects.filter(Exact(Upper("tracking_number"), Upper(Value(text)))).order_by()
    tracked = Q(pk__in=list(parcels.values_list("order", flat=True)[:100]))
    if number := _NUMBER.fullmatch(text):
        return orders.filter(tracked | Q(pk=int(number[1])))
    return orders.filter(tracked | text_search.having(text_search.words_of(text), Order))


def reading_as(orders: QuerySet[Order], word: str) -> QuerySet[Order]:
    """Those that people read as this status or outcome."""
    if word in Order.Outcome.values:
        return orders.filter(outcome=word)
    return orders.filter(status=word, outcome="")


def to_ship(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Those with units to send, that are not disputed and are paid, or will be on delivery."""
    waiting = OrderLine.objects.filter(
        order=OuterRef("pk"), fee="", quantity__gt=F("cancelled") + F("shipped")
    )
    under_way = (Order.Status.CONFIRMED, Order.Status.PREPARING, Order.Status.PARTLY_SHIPPED)
    disputed = (
        disputes.undecided().filter(payment__purpose=funds.PURPOSE).values("payment__subject")
    )
    is_covered = Q(held=F("total") - F("credited")) | Q(on_delivery=True)
    paid = orders.filter(is_covered, status__in=under_way, cash_awaited=0)
    return paid.filter(Exists(waiting)).exclude(pk__in=disputed)


def awaiting_cash(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Those that have shipped unpaid, and whose cash has not been booked."""
    return orders.filter(cash_awaited__gt=0)
