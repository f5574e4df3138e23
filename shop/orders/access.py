"""Whose orders are whose. A guest's order is reached through its link."""

import re
import secrets
import unicodedata
from contextlib import suppress
from urllib.parse import urlsplit

from django.core import signing
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import User
from shop.accounts.shopper import SESSION_KEY, Shopper
from shop.core.errors import NotFound
from shop.core.rates import RateLimit
from shop.core.site_url import absolute_url
from shop.jobs import mail
from shop.orders.models import GuestAccess, Order
from shop.orders.past import finding as past

REQUESTS = RateLimit("order-link-requests", 20)
EMAILS = RateLimit("order-link-emails", 3)


def orders_of(shopper: Shopper) -> QuerySet[Order]:
    """A guest's are those that they placed or opened.

    An account's include the guest orders of its verified addresses, and those of its main address
    whose link it opened. Any other link lets it reach an order, but does not make that its own.
    """
    granted = GuestAccess.objects.filter(holder=shopper.key)
    if not (user := shopper.user):
        return Order.objects.filter(pk__in=list(granted.values_list("order", flat=True)))
    opened = granted.filter(order__email=user.email).values_list("order", flat=True)
    # Listed first: PostgreSQL would scan every order for an OR with a subquery.
    as_guest = opened.union(_proven(user).order_by().values_list("pk"))
    return Order.objects.filter(Q(customer=user) | Q(pk__in=list(as_guest)))


def within_reach(shopper: Shopper) -> QuerySet[Order]:
    opened = GuestAccess.objects.filter(holder=shopper.key).values_list("order", flat=True)
    return orders_of(shopper) | Order.objects.filter(pk__in=list(opened))


def find(shopper: Shopper, pk: int) -> Order:
    order = Order.objects.filter(pk=pk).first()
    if order and shopper.user and order.customer_id == shopper.user.pk:
        return order
    if order and GuestAccess.objects.filter(holder=shopper.key, order=order).exists():
        return order
    if order and shopper.user and _proven(shopper.user).filter(pk=pk).exists():
        return order
    past.refuse_if_theirs(shopper.user, pk)
    raise NotFound(_("You have no such order. Sign in, or open the link in the order's email."))


def _proven(user: User) -> QuerySet[Order]:
    # By `link_key`, since SQLite would rather read every guest's order by the index of `customer`.
    return Order.objects.filter(email__in=emails.verified(user)).exclude(link_key=None)


def is_same_person(request: HttpRequest, user: User) -> bool:
    """Whether the guest in this browser had no orders but under the addresses of `user`."""
    held = orders_of(Shopper(guest=request.session.get(SESSION_KEY, "")))
    return not held.exclude(email=user.email).exclude(email__in=emails.verified(user)).exists()


def has_bought(user: User) -> bool:
    """Whether the shop holds money from this user: a customer, and not just an account."""
    return (
        user.orders.filter(held__gt=0, on_delivery=False)
        .exclude(status=Order.Status.UNPAID)
        .exists()
    )


def new_link_key() -> str:
    return secrets.token_urlsafe(24)


def link(order: Order) -> str:
    """The address in an order's emails."""
    path = f"/orders/link/{order.link_key}/" if order.link_key else order.get_absolute_url()
    return absolute_url(path)


def pay_path(order: Order) -> str:
    """Where anyone can pay what is due, with no way into the order or its account."""
    return f"/orders/link/pay/{_signer(order).sign(str(order.pk))}/"


def pay_link(order: Order) -> str | None:
    return absolute_url(pay_path(order)) if order.due and not order.cash_awaited else None


def to_pay(token: str) -> Order:
    number = re.match(r"[0-9]{1,18}(?=\.)", token)
    if number and (order := Order.objects.filter(pk=number[0]).first()):
        with suppress(signing.BadSignature):
            _signer(order).unsign(token)
            return order
    raise NotFound(_("That link opens no order. Please ask us to send it again."))


def _signer(order: Order) -> signing.Signer:
    """A link ends when the order's email changes, or is erased."""
    return signing.Signer(salt=f"shop.pay-link:{order.email}", sep=".")


def open_link(shopper: Shopper, link_or_key: str) -> Order:
    """Let a shopper at the order whose link they hold."""
    try:
        key = urlsplit(link_or_key.strip()).path.rstrip("/").rpartition("/")[2]
        order = Order.objects.get(link_key=key)
    except (ValueError, Order.DoesNotExist):
        raise NotFound(
            _("That link opens no order. Ask for it again with the order number and email.")
        ) from None
    GuestAccess.objects.get_or_create(order=order, holder=shopper.key)
    return order


def read_number(typed: str) -> int:
    """An order's number as people copy it: 26, #26 or Order no. 26. Raises `ValueError`."""
    text = unicodedata.normalize("NFKC", typed[:100]).casefold()
    labels = f"order number no nr n {_('Order number')}".casefold().split()
    # An invoice's number looks much the same, and is another order's.
    found = re.fullmatch(r"([^\d-]*)(\d{1,18})[\s.]*", text)
    if found and int(found[2]) and set(re.findall(r"\w+", found[1])) <= set(labels):
        return int(found[2])
    raise ValueError(_("Give the order’s number, such as 26. It is in the email that we sent."))


def send_link(shopper: Shopper, number: int, email: str) -> None:
    """Email an order's link to its buyer. The asker never learns whether the order exists."""
    REQUESTS.spend(shopper.network or shopper.key)
    order = Order.objects.filter(pk=number, email=email.strip().lower()).first()
    if not order:
        past.send_way_in(number, email.strip().lower())
    if not (order and EMAILS.allows(str(order.pk))):
        return
    # Counted apart, so that orders which a stranger placed cannot use up those of a paid one.
    if mail.allows(order.email, f"link-{order.pk}" if was_paid(order) else "link"):
        names, context = ["order_link", "order"], {"link": link(order)}
        mail.send(order.email, str(order), about=order, templates=names, context=context)


def was_paid(order: Order) -> bool:
    """A cent from a deposit does not make an order paid."""
    if order.status == Order.Status.UNPAID or order.on_delivery:
        return False
    return order.held > 0 or order.documents.filter(total__gt=0).exists()
