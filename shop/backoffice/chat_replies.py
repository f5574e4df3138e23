"""A reply from the inbox, in the shop's own look."""

from django.core.mail import EmailMessage
from django.urls import reverse

from chat.handoff.emails import Reply
from shop.core.site_url import absolute_url
from shop.jobs import mail


def email(reply: Reply) -> EmailMessage:
    context = vars(reply) | {"contact": absolute_url(reverse("contact"))}
    return mail.message([reply.to], reply.subject, "", ["chat_reply"], context)
