"""Brings the chat's and the sign-in package's rows into a customer's export and erasure."""

from typing import Any

from allauth.account.models import EmailAddress
from django.dispatch import receiver

from chat import personal_data
from shop.accounts.models import User
from shop.accounts.signals import erasing, exporting


@receiver(exporting)
def export(user: User, **_: Any) -> dict[str, Any]:
    emails = EmailAddress.objects.filter(user=user).values("email", "verified")
    return {"email_addresses": list(emails), "conversations": personal_data.export(user)}


@receiver(erasing)
def erase(user: User, **_: Any) -> None:
    EmailAddress.objects.filter(user=user).delete()
    personal_data.erase(user)
