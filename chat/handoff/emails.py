"""The two emails of a handoff: to staff that someone waits, and to the person with the reply."""

import re
from dataclasses import dataclass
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
#: A word that a mail program might make a link of.
_LINK = re.compile(r"(?<!\S)(?=\S*(?:://|\w\.[^\W\d]{2}|\d\.\d+\.\d))\S+")


@dataclass(frozen=True)
class Reply:
    """What staff answered, for the function that `REPLY_EMAIL` names."""

    to: str
    subject: str
    text: str
    #: The start of a message from a form. Empty for a chat.
    question: str
    #: To the chat. Empty for a guest who used a form.
    link: str
    #: If so, the link works only in the browser that they wrote in.
    is_guest: bool


def tell_staff(request: HttpRequest, conversation: Conversation, words: str) -> None:
    who = conversation.user.get_username() if conversation.user else conversation.person
    if conversation.is_letter:
        subject, news = _("A new message is in the inbox"), _("%(who)s has sent a message.")
    else:
        subject = _("A chat is waiting for staff")
        news = _("%(who)s is waiting for a person in the chat.")
    try:
        link = _absolute(request, reverse("admin:chat_conversation_change", args=[conversation.pk]))
    except NoReverseMatch:
        link = ""
    mail.send(
        config().staff_emails or mail.staff_who_may("chat.change_conversation"),
        subject,
        news % {"who": who},
        link,
        _quoted(_("They wrote:"), words),
    )


def send_reply(request: HttpRequest, conversation: Conversation, address: str, text: str) -> bool:
    """A guest's address is unproven, and may be someone else's.

    So no link gives the conversation to whoever gets the email, and what it quotes has no links.
    """
    is_guest, is_letter = conversation.user_id is None, conversation.is_letter
    if is_guest and not _has_room(address):
        return False
    subject = _("Our staff have answered your message")
    chat = _absolute(request, f"{get_script_prefix()}?chat={conversation.pk}")
    link = "" if is_guest and is_letter else chat
    question = _LINK.sub("[…]", conversation.handoff_summary) if is_letter else ""
    if path := config().reply_email:
        reply = Reply(address, subject, text, question, link, is_guest)
        return mail.attempt(subject, lambda: import_string(path)(reply).send())
    how = _("To answer, open the chat:")
    if is_guest:
        how = _("To answer, open the chat in the browser that you wrote to us from:")
    asked = _quoted(_("You wrote:"), question)
    return mail.send([address], subject, text, asked, link and how, link)


def _quoted(heading: str, words: str) -> str:
    return words and "\n".join([heading, *(f"> {line}" for line in words.splitlines())])


def _has_room(address: str) -> bool:
    name, _at, domain = address.lower().rpartition("@")
    mailbox = sha256(f"{name.partition('+')[0]}@{domain}".encode()).hexdigest()
    return rates.add_one(f"clerk:replies:{mailbox}", DAY_SECONDS) <= REPLIES_A_DAY


def _absolute(request: HttpRequest, path: str) -> str:
    site = config().site_url.rstrip("/")
    return f"{site}{path}" if site else request.build_absolute_uri(path)
