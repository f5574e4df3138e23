"""Email to a site's users and staff, whatever its user model."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from django.contrib.auth import get_user_model
from django.core.mail import send_mail

logger = logging.getLogger(__name__)


def email_of(user: Any) -> str:
    return getattr(user, user.get_email_field_name(), "") or ""


def staff_who_may(permission: str) -> list[str]:
    users: Any = get_user_model()
    staff = users._default_manager.filter(is_staff=True)
    return list(filter(None, (email_of(user) for user in staff if user.has_perm(permission))))


def send(to: Sequence[str], subject: str, *paragraphs: str) -> bool:
    body = "\n\n".join(filter(None, paragraphs))
    return attempt(subject, lambda: send_mail(subject, body, None, list(to)))


def attempt(subject: str, sending: Callable[[], int]) -> bool:
    try:
        return bool(sending())
    except Exception:
        # What it tells of is stored, and shows in the admin or the chat all the same.
        logger.exception("The email %r could not be sent.", subject)
        return False
