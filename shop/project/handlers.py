"""Brings the rows of the chat, allauth and the admin into a customer's export and erasure."""

from typing import Any

from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models.functions import Lower
from django.dispatch import receiver

from chat.core import personal_data
from chat.models import Conversation
from shop.accounts import emails
from shop.accounts.models import ApiToken, User
from shop.accounts.signals import erasing, exporting
from shop.backoffice.failing_work import email_in
from shop.deposits.models import Deposit
from shop.jobs.models import Job


@receiver(exporting)
def export(user: User, **_: Any) -> dict[str, Any]:
    rows = EmailAddress.objects.filter(user=user).values("email", "verified")
    return {"email_addresses": list(rows), "conversations": personal_data.export(user)}


@receiver(erasing)
def erase(user: User, **_: Any) -> None:
    addresses = {user.email, *emails.verified(user)}
    for work in Job.objects.filter(attempts__gt=0):
        if (email := email_in(work)) and addresses.intersection(email.to):
            work.delete()
    # The admin's history has its own copy of each row's name.
    named = {
        User: [user.pk],
        Deposit: [user.pk],
        ApiToken: user.tokens.values_list("pk", flat=True),
    }
    for model, keys in named.items():
        changed = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
        changed.filter(object_id__in=[str(key) for key in keys]).update(object_repr="")
    EmailAddress.objects.filter(user=user).delete()
    left = Conversation.objects.annotate(address=Lower("email")).filter(address__in=addresses)
    left.update(email="")
    personal_data.erase(user)
