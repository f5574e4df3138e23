"""Brings the contact form's messages into the inbox."""

from typing import Any

from django.dispatch import receiver
from django.http import HttpRequest

from chat.handoff import letters
from shop.content.contact import written


@receiver(written)
def put_in_inbox(request: HttpRequest, name: str, email: str, text: str, **kwargs: Any) -> None:
    letters.deliver(request, text, email=email, name=name)
