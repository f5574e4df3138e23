"""Whose accounts a member of staff may touch, beyond holding the permission."""

from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.core.errors import ShopError


class Forbidden(ShopError):
    status = 403


def may_manage(actor: User, account: User) -> bool:
    """A staff account is for superusers alone to change."""
    return actor.is_superuser or not (account.is_staff or account.is_superuser)


def require(actor: User, account: User) -> None:
    if not may_manage(actor, account):
        raise Forbidden("permission_denied", _("Only a superuser can change a staff account."))
