"""What the shop tells the conversation that an order came from."""

from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from chat import news
from shop.core import money
from shop.orders import funds
from shop.orders.models import Order
from shop.orders.signals import order_paid
from shop.payments.gateways import PREPAID


@receiver(order_paid, when=lambda order: order.conversation)
def tell_of_payment(order: Order, **kwargs: Any) -> None:
    # Paid from the deposit or a gift card, the order's own card has said so.
    was_awaited = any(each.gateway not in PREPAID for each in funds.payments_of(order))
    if order.conversation and was_awaited:
        message = _("Thank you! We have your payment of %(total)s for order %(number)s.")
        facts = {"number": order.pk, "total": money.display(order.total)}
        key = f"order-{order.pk}-paid"
        news.tell(order.conversation, key, message % facts, card="parts/paid", data=order)
