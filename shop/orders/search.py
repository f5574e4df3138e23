"""Orders as staff look through them."""

import re
from datetime import date, datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Upper
from django.db.models.lookups import Exact

from shop.core import text_search
from shop.coupons.models import Coupon, tidy_code
from shop.orders import daily_totals, funds
from shop.orders.models import Order, OrderLine, Parcel
from shop.payments import disputes
from shop.sales.models import Variant

#: "1042", "#1042", or "Order 1042" as on a bank statement.
_NUMBER = re.compile(r"(?:[^\W\d]+\s+)?#? ?([0-9]{1,18})")


def number_in(text: str) -> int | None:
    found = _NUMBER.fullmatch(text)
    return int(found[1]) if found else None


def matching(orders: QuerySet[Order], text: str) -> QuerySet[Order]:
    """Those with this email, number, tracking number, SKU or coupon, or else with this in their
    email, their name or an item."""
    if not (text := text.strip()):
        return orders
    if "@" in text and Order.objects.filter(email=text.lower()).exists():
        return orders.filter(email=text.lower())
    parcels = Parcel.objects.filter(Exact(Upper("tracking_number"), Upper(Value(text)))).order_by()
    found = Q(pk__in=list(parcels.values_list("order", flat=True)[:100]))
    if (number := number_in(text)) is not None:
        found |= Q(pk=number)
    else:
        found |= text_search.having(text_search.words_of(text), Order)
    # "Tab 10" may be a product, but a bare 10 is in too many names.
    found |= _with_item(text, exactly=text.lstrip("#").isdigit())
    return orders.filter(found | _with_coupon(text))


def with_item(orders: QuerySet[Order], text: str) -> QuerySet[Order]:
    """Those with this SKU or, if it is none, with these words in an item's name or SKU."""
    return orders.filter(_with_item(text))


def with_coupon(orders: QuerySet[Order], code: str) -> QuerySet[Order]:
    return orders.filter(_with_coupon(code))


def placed(
    orders: QuerySet[Order], since: date | None = None, until: date | None = None
) -> QuerySet[Order]:
    """On these days, or between them."""
    if since:
        orders = orders.filter(created__gte=daily_totals.midnight(since))
    if until:
        orders = orders.filter(created__lt=daily_totals.midnight(until + daily_totals.DAY))
    return orders


def changed(
    orders: QuerySet[Order], since: datetime | None, *, by_customer: bool = False
) -> QuerySet[Order]:
    column = "changed_by_customer" if by_customer else "changed"
    if not (since or by_customer):
        return orders
    wanted = Q((f"{column}__gte", since) if since else (f"{column}__isnull", False))
    # As a plain filter, a database would walk the whole table in the order of the page.
    return orders.filter(pk__in=Order.objects.filter(wanted).values("pk"))


def _with_item(text: str, *, exactly: bool = False) -> Q:
    coded = Variant.objects.filter(sku__in={text, text.upper(), text.lower()})
    if (variants := list(coded.values_list("pk", flat=True)[:100])) or exactly:
        lines = Q(variant__in=variants)
    else:
        lines = text_search.having(text_search.words_of(text), OrderLine)
    return Q(pk__in=OrderLine.objects.filter(lines).values("order"))


def _with_coupon(text: str) -> Q:
    if not (coupon := Coupon.objects.filter(code=tidy_code(text)).first()):
        return Q(pk__in=[])
    # An order that was closed has given its coupons back.
    closed = Order.objects.filter(status__in=(Order.Status.CANCELLED, Order.Status.EXPIRED))
    once = closed.filter(savings__has_key=coupon.code)
    return Q(pk__in=coupon.uses.values("order")) | Q(pk__in=once.values("pk"))


def reading_as(orders: QuerySet[Order], word: str) -> QuerySet[Order]:
    """Those that people read as this status or outcome."""
    if word in Order.Outcome.values:
        return orders.filter(outcome=word)
    return orders.filter(status=word, outcome="")


def to_ship(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Those with units to send, that are not disputed and are paid, or will be on delivery."""
    waiting = OrderLine.objects.filter(
        order=OuterRef("pk"), fee="", gift_card=False, quantity__gt=F("cancelled") + F("shipped")
    )
    under_way = (Order.Status.CONFIRMED, Order.Status.PREPARING, Order.Status.PARTLY_SHIPPED)
    disputed = disputes.undecided().filter(
        payment__purpose=funds.PURPOSE, payment__subject=OuterRef("pk")
    )
    is_covered = Q(held=F("total") - F("credited")) | Q(on_delivery=True)
    paid = orders.filter(is_covered, status__in=under_way, cash_awaited=0)
    return paid.filter(Exists(waiting), ~Exists(disputed))


def awaiting_cash(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Those that have shipped unpaid, and whose cash has not been booked."""
    return orders.filter(cash_awaited__gt=0)
