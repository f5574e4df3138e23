"""Whose orders are whose. A guest's order is reached through its link."""

import secrets
from urllib.parse import urlsplit

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.core import mail
from shop.core.errors import NotFound
from shop.core.rates import RateLimit, TooOften
from shop.orders.models import Order, Pass

REQUESTS = RateLimit("order-link-requests", 20)
EMAILS = RateLimit("order-link-emails", 3)


def orders_of(shopper: Shopper) -> QuerySet[Order]:
    # Listed first: PostgreSQL would scan every order for an OR with a subquery.
    passes = Q(pk__in=list(Pass.objects.filter(holder=shopper.key).values_list("order", flat=True)))
    return Order.objects.filter(passes | Q(customer=shopper.user) if shopper.user else passes)


def find(shopper: Shopper, pk: int) -> Order:
    order = Order.objects.filter(pk=pk).first()
    if order and shopper.user and order.customer_id == shopper.user.pk:
        return order
    if order and Pass.objects.filter(holder=shopper.key, order=order).exists():
        return order
    raise NotFound(_("You have no such order. Sign in, or open the link in the order's email."))


def has_bought(user: User) -> bool:
    """Whether the shop holds money from this user: a customer, and not just an account."""
    return user.orders.filter(held__gt=0).exists()


def new_link_key() -> str:
    return secrets.token_urlsafe(24)


def link(order: Order) -> str:
    """The address in an order's emails."""
    path = f"/orders/link/{order.link_key}/" if order.link_key else order.get_absolute_url()
    return mail.absolute(path)


def open_link(shopper: Shopper, link_or_key: str) -> Order:
    """Let a shopper at the order whose link they hold."""
    try:
        key = urlsplit(link_or_key.strip()).path.rstrip("/").rpartition("/")[2]
        order = Order.objects.get(link_key=key)
    except (ValueError, Order.DoesNotExist):
        raise NotFound(
            _("That link opens no order. Ask for it again with the order number and email.")
        ) from None
    Pass.objects.get_or_create(order=order, holder=shopper.key)
    return order


def send_link(shopper: Shopper, number: int, email: str) -> None:
    """Email an order's link to its buyer. The asker never learns whether the order exists."""
    REQUESTS.spend(shopper.origin)
    if order := Order.objects.filter(pk=number, email=email.strip().lower()).first():
        try:
            EMAILS.spend(str(order.pk))
        except TooOften:
            return
        mail.send(order.email, str(order), _("Here is the link to your order:\n%s") % link(order))


def hand_over(guest: Shopper, customer: Shopper) -> None:
    theirs = Pass.objects.filter(holder=guest.key)
    moved = [Pass(order_id=each.order_id, holder=customer.key) for each in theirs]
    Pass.objects.bulk_create(moved, ignore_conflicts=True)
    theirs.delete()
