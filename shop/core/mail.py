"""Plain-text email that is sent only if its cause commits, and is retried until it goes."""

from django.conf import settings
from django.core.mail import EmailMessage

from shop.core import due
from shop.core.models import Shop


def send(to: str, subject: str, body: str) -> None:
    due.schedule(deliver, [to], subject, body)


def absolute(path: str) -> str:
    """The full address of a page, from the settings: a request's Host header can be forged."""
    return f"{settings.SHOP_URL}{path}"


def deliver(to: list[str], subject: str, body: str) -> None:
    shop = Shop.current()
    EmailMessage(
        subject=" ".join(f"{shop.name}: {subject}".split()),
        body=f"{body.strip()}\n\n{shop.name}\n{settings.SHOP_URL}\n",
        to=to,
        reply_to=[shop.email] if shop.email else None,
    ).send()
