"""Whose past orders are whose, and lists that have them after the shop's own."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.models import User
from shop.core.errors import ShopError
from shop.core.site_url import absolute_url
from shop.jobs import mail
from shop.orders.models import Order, PastOrder


class IsPast(ShopError):
    """Something was asked of a past order, which can only be shown."""

    def __init__(self, order: PastOrder) -> None:
        words = _(
            "Order %s is from our previous shop, so it can only be looked at here. "
            "Anything else about it is handled by our staff."
        )
        super().__init__("past_order", words % order.reference)
        self.order = order


class WithPast:
    """Orders, and then past ones. Slice it for a page."""

    def __init__(self, orders: QuerySet[Order], past: QuerySet[PastOrder]) -> None:
        self.orders, self.past = orders, past

    def __getitem__(self, page: slice) -> list[Any]:
        start = page.start or 0
        # Most shops have no past, and should not pay a query for it.
        rows = list(self.orders.annotate(has_past=Exists(self.past))[page])
        if not (room := page.stop - start - len(rows)) or (rows and not rows[0].has_past):
            return rows
        skipped = start - self.orders.count() if start and not rows else 0
        return [*rows, *self.past[skipped : skipped + room]]

    def count(self, most: int) -> int:
        return min(most, sum(rows.order_by()[:most].count() for rows in (self.orders, self.past)))


def of(user: User | None) -> QuerySet[PastOrder]:
    """Only by addresses that they have proved to be theirs."""
    return under(emails.verified(user)) if user else PastOrder.objects.none()


def under(addresses: Iterable[str]) -> QuerySet[PastOrder]:
    return PastOrder.objects.filter(email__in=addresses)


def refuse_if_theirs(user: User | None, number: int) -> None:
    if order := of(user).filter(pk=number).first():
        raise IsPast(order)


def send_way_in(number: int, email: str) -> None:
    """A past order has no link of its own, so its buyer is told how to reach it."""
    if (order := under([email]).filter(pk=number).first()) and mail.allows(email, "link"):
        if emails.owner(email):
            words = _("Choose a password for your account, and it will be with your orders:")
            page = reverse("account_reset_password")
        else:
            words = _("Create an account with this address, and it will be with your orders:")
            page = reverse("account_signup")
        said = _("This order is from our previous shop.")
        mail.send(email, str(order), f"{said} {words}\n{absolute_url(page)}")
