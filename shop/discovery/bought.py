"""What a shopper has bought before, and in which size or colour."""

from django.db.models import F, QuerySet

from shop.accounts.shopper import Shopper
from shop.orders import access
from shop.orders.models import Order, OrderLine

#: Of one product, this many purchases tell enough.
RECENT = 3

_NOT_BOUGHT = (Order.Status.UNPAID, Order.Status.CANCELLED, Order.Status.EXPIRED)


def lines(shopper: Shopper) -> QuerySet[OrderLine]:
    """Newest first. Those that were sent back count, since they say which size did not fit."""
    if not shopper.key:
        return OrderLine.objects.none()
    orders = access.orders_of(shopper).exclude(status__in=_NOT_BOUGHT)
    goods = OrderLine.objects.filter(order__in=orders, fee="", quantity__gt=F("cancelled"))
    return goods.annotate(
        bought=F("order__created"),
        units=F("quantity") - F("cancelled"),
        sent_back=F("returning") + F("returned"),
    ).order_by("-order_id", "-pk")


def of_product(shopper: Shopper, product_id: int) -> list[OrderLine]:
    return list(lines(shopper).filter(product=product_id)[:RECENT]) if shopper.key else []
