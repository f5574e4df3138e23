"""The email addresses of a site's users, whatever its user model."""

from typing import Any

from django.contrib.auth import get_user_model


def email_of(user: Any) -> str:
    return getattr(user, user.get_email_field_name(), "") or ""


def staff_who_may(permission: str) -> list[str]:
    users: Any = get_user_model()
    staff = users._default_manager.filter(is_staff=True)
    return list(filter(None, (email_of(user) for user in staff if user.has_perm(permission))))
