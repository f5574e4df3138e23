"""The two emails of a handoff: to staff that someone waits, and to the person with the reply."""

from hashlib import sha256

from django.http import HttpRequest
from django.urls import NoReverseMatch, get_script_prefix, reverse
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from chat.budgets import rates
from chat.conf import config
from chat.core import mail
from chat.models import Conversation

#: To an address that a guest left.
REPLIES_A_DAY = 10
DAY_SECONDS = 24 * 3600


def tell_staff(request: HttpRequest, conversation: Conversation, words: str) -> None:
    who = conversation.user.get_username() if conversation.user else _("A guest")
    try:
        link = _absolute(request, reverse("admin:chat_conversation_change", args=[conversation.pk]))
    except NoReverseMatch:
        link = ""
    mail.send(
        config().staff_emails or mail.staff_who_may("chat.change_conversation"),
        _("A chat is waiting for staff"),
        _("%(who)s is waiting for a person in the chat.") % {"who": who},
        link,
        words and "\n".join([_("They wrote:"), *(f"> {line}" for line in words.splitlines())]),
    )


def send_reply(request: HttpRequest, conversation: Conversation, address: str, text: str) -> bool:
    """Only staff's words go out: a guest's address is unproven, and may be someone else's."""
    if conversation.user_id is None and not _has_room(address):
        return False
    subject = _("Our staff have answered your message")
    link = _absolute(request, f"{get_script_prefix()}?chat={conversation.pk}")
    if path := config().reply_email:
        return mail.attempt(
            subject, lambda: import_string(path)(address, subject, text, link).send()
        )
    return mail.send([address], subject, text, _("To answer, open the chat:"), link)


def _has_room(address: str) -> bool:
    name, _at, domain = address.lower().rpartition("@")
    mailbox = sha256(f"{name.partition('+')[0]}@{domain}".encode()).hexdigest()
    return rates.add_one(f"clerk:replies:{mailbox}", DAY_SECONDS) <= REPLIES_A_DAY


def _absolute(request: HttpRequest, path: str) -> str:
    site = config().site_url.rstrip("/")
    return f"{site}{path}" if site else request.build_absolute_uri(path)
