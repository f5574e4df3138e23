"""Whose an email address is. Typing one in proves nothing: following a link sent to it does.

An account has one main address, `User.email`, and allauth's rows for that and any others.
"""

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.accounts.signals import claimed
from shop.core.errors import ShopError


def verified(user: User) -> QuerySet[EmailAddress, str]:
    rows: QuerySet[EmailAddress] = EmailAddress.objects.filter(user=user, verified=True)
    return rows.values_list("email", flat=True)


def is_proven(user: User | None, email: str) -> bool:
    return user is not None and email in verified(user)


def all_of(user: User) -> set[str]:
    """The account's main address, and those that it has verified."""
    return {user.email, *verified(user)}


def belongs_to(user: User, email: str) -> bool:
    return email.lower() in all_of(user)


def owner(email: str) -> User | None:
    """The account that whoever reads this address may enter, by resetting its password.

    An unverified main address counts only while the account has no better one.
    """
    proven = User.objects.filter(emailaddress__email=email.lower(), emailaddress__verified=True)
    claimed = User.objects.filter(email=email.lower()).exclude(emailaddress__verified=True)
    return proven.first() or claimed.first()


@transaction.atomic
def release(email: str) -> None:
    """Take an address that has no `owner` from the accounts that only claim it."""
    better = EmailAddress.objects.filter(user__email=email, verified=True).exclude(email=email)
    if address := better.first():
        address.set_as_primary()
    EmailAddress.objects.filter(email=email, verified=False).exclude(user__email=email).delete()


def require_free(user: User, email: str) -> None:
    if User.objects.filter(email=email.lower()).exclude(pk=user.pk).exists():
        raise ShopError("email_taken", _("Another account uses %s.") % email)


def require_fit_for_main(user: User, email: str) -> None:
    require_free(user, email)
    if not belongs_to(user, email):
        raise ShopError(
            "email_unverified", _("Confirm %s first, with the link that we sent to it.") % email
        )


def drop_others_if_unproven(user: User) -> None:
    """Whoever signed up with another's address must keep no way in once its owner resets."""
    if not verified(user).exists():
        EmailAddress.objects.filter(user=user).exclude(email=user.email).delete()


def prove_main(user: User) -> None:
    """For someone who followed a link. With no verified address, it went to the main one."""
    if not verified(user).exists():
        verify_main(user)
        claimed.send(User, user=user)


def verify_main(user: User) -> None:
    drop_others_if_unproven(user)
    proven = {"verified": True, "primary": True}
    EmailAddress.objects.update_or_create(user=user, email=user.email, defaults=proven)
