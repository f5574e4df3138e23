"""A reply from the inbox, in the shop's own look."""

from django.core.mail import EmailMessage

from shop.jobs import mail


def email(to: str, subject: str, text: str, link: str) -> EmailMessage:
    return mail.message([to], subject, "", ["chat_reply"], {"text": text, "link": link})
