"""Past orders follow their customer's address, and are in the export and the erasure."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_removed
from django.dispatch import receiver

from shop.accounts import emails
from shop.accounts.models import User
from shop.accounts.signals import erasing, exporting
from shop.imports import customers
from shop.imports.importer import register
from shop.orders.past import finding
from shop.orders.past.importing import NOBODY, PastOrders

register(PastOrders)


@receiver(email_removed)
def keep_past_orders(user: User, email_address: EmailAddress, **_: Any) -> None:
    if email_address.verified:
        finding.under([email_address.email]).update(email=user.email)


@receiver(exporting)
def export_past_orders(user: User, **_: Any) -> dict[str, Any]:
    said = ("reference", "created", "email", "billing_address", "status", "payment", "note")
    return {
        "past_orders": [
            {name: getattr(order, name) for name in said}
            | {"address": order.postal(), "lines": order.shown_lines}
            | {"sums": {name: amount for name, _detail, amount, _is_total in order.shown_sums}}
            for order in finding.of(user)
        ]
    }


@receiver(erasing)
def erase_past_orders(user: User, **_: Any) -> None:
    """Not by an address that they only typed in, which may be someone else's."""
    came_with = [email for email, now in customers.imported([user.email]).items() if now == email]
    finding.under([*emails.verified(user), *came_with]).update(**NOBODY)
