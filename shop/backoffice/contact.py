"""Brings the contact form's messages into the inbox."""

from typing import Any

from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext as _

from chat.handoff import letters
from shop.content.contact import written


@receiver(written)
def put_in_inbox(request: HttpRequest, name: str, email: str, text: str, **kwargs: Any) -> None:
    label = _("Contact form, from %s") % " ".join(name.split()) if name else _("Contact form")
    letters.deliver(request, text, email=email, label=label)
