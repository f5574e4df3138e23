"""Reminders are personal data."""

from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from shop.accounts import emails
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.accounts.signals import erasing, exporting
from shop.reminders.models import Reminder


@receiver(erasing)
def erase(user: User, **_: Any) -> None:
    (_of(user) | Reminder.objects.filter(email__in=emails.all_of(user))).delete()


@receiver(exporting)
def export(user: User, **_: Any) -> dict[str, Any]:
    rows = _of(user).values_list("email", "sent")
    found = [{"email": email, "sent": sent and sent.isoformat()} for email, sent in rows]
    return {"cart_reminders": found} if found else {}


def _of(user: User) -> QuerySet[Reminder]:
    return Reminder.objects.filter(Q(owner=Shopper(user).key) | Q(email__in=emails.verified(user)))
