"""Joins the chat to the trade, and brings what staff see of a customer into export and erasure."""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models.functions import Lower
from django.dispatch import receiver
from django.http import HttpRequest

from chat import photos
from chat.core import origin, personal_data
from chat.core.over_mcp import is_over_mcp
from chat.models import Conversation
from shop.accounts import emails
from shop.accounts.models import ApiToken, User
from shop.accounts.signals import erasing, exporting
from shop.backoffice.failing_jobs import email_in
from shop.deposits.models import Deposit
from shop.jobs import services as jobs
from shop.orders.attribution import Attribution, attributing
from shop.orders.models import Order
from shop.refunds import evidence


@receiver(attributing)
def credit_the_clerk(request: HttpRequest, **_: Any) -> Attribution | None:
    if is_over_mcp(request):
        return Attribution(Order.Channel.MCP)
    if conversation := origin.conversation_of(request):
        return Attribution(Order.Channel.CHAT, conversation)
    if conversation := origin.helped_in(request):
        return Attribution(Order.Channel.HELPED, conversation)
    return None


@receiver(evidence.gathering)
def photos_of_the_chat(request: HttpRequest, most: int, **_: Any) -> list[bytes]:
    conversation = origin.conversation_of(request)
    return photos.latest(conversation, most) if conversation else []


@receiver(exporting)
def export_chats(user: User, **_: Any) -> dict[str, Any]:
    return {"conversations": personal_data.export(user)}


@receiver(erasing)
def erase_chats(user: User, **_: Any) -> None:
    chats = Conversation.objects.annotate(address=Lower("email"))
    chats.filter(address__in=emails.all_of(user)).update(email="", name="", handoff_summary="")
    personal_data.erase(user)


@receiver(erasing)
def erase_failing_mail(user: User, **_: Any) -> None:
    addresses = emails.all_of(user)
    for job in jobs.failing():
        if (email := email_in(job)) and addresses.intersection(map(str.lower, email.to)):
            job.delete()


@receiver(erasing)
def erase_history(user: User, **_: Any) -> None:
    """The admin's history has its own copy of each row's name."""
    tokens = user.tokens.values_list("pk", flat=True)
    for model, keys in {User: [user.pk], Deposit: [user.pk], ApiToken: tokens}.items():
        changed = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
        changed.filter(object_id__in=[str(key) for key in keys]).update(object_repr="")
