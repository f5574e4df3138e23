"""The mail backend. What a request sends, such as a password reset, becomes a job.

So no visitor waits for the mail server, and no message is lost while it is away.
"""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, EmailMultiAlternatives, get_connection
from django.core.mail.backends.base import BaseEmailBackend

from shop.jobs import mail
from shop.jobs import services as jobs
from shop.operations.logs import request_id


class Outbox(BaseEmailBackend):
    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            if request_id.get() and not message.attachments:
                jobs.schedule(deliver, _fields(message), message.content_subtype)
            else:
                _send(message)
        # Callers tell people what was sent, and what is only printed was not.
        return len(email_messages) if mail.is_set_up() else 0


def deliver(fields: dict[str, Any], subtype: str) -> None:
    message = EmailMultiAlternatives(**fields)
    message.content_subtype = subtype
    with mail.giving_up_if_refused():
        _send(message)


def _send(message: EmailMessage) -> None:
    get_connection(settings.EMAIL_DELIVERY).send_messages([message])


def _fields(message: EmailMessage) -> dict[str, Any]:
    message.message()  # A bad header must fail now, and not at every later try.
    return {
        "subject": str(message.subject),
        "body": str(message.body),
        "headers": message.extra_headers,
        "alternatives": getattr(message, "alternatives", []),
        **{name: getattr(message, name) for name in ("from_email", "to", "cc", "bcc", "reply_to")},
    }
