"""Taking on staff by email. Following the link proves the address, as a password reset does."""

from django.core.signing import BadSignature, Signer
from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.accounts.authority import Forbidden
from shop.accounts.models import Invitation, User
from shop.core.errors import NotFound
from shop.core.models import Shop
from shop.core.site_url import absolute_url
from shop.jobs import mail

_signer = Signer(salt=__name__)


def require_owner(by: User) -> None:
    """Whoever gives out roles can give themselves any."""
    if not by.is_superuser:
        raise Forbidden("permission_denied", _("Only a superuser can invite staff."))


def send(invitation: Invitation, by: User) -> None:
    """Email a saved invitation. Every earlier link for that address stops working."""
    require_owner(by)
    Invitation.objects.filter(email=invitation.email).exclude(pk=invitation.pk).delete()
    invitation.by, invitation.sent = by, timezone.now()
    invitation.save()
    names = {
        "owner": by.name or by.email,
        "roles": invitation.role_names,
        "link": link(invitation),
        "date": date_format(timezone.localtime(invitation.expires)),
    }
    subject = _("Join the staff of %(shop)s") % {"shop": Shop.current().name}
    mail.send(invitation.email, subject, about=invitation, templates=["invitation"], context=names)


def link(invitation: Invitation) -> str:
    return absolute_url(f"/invitations/{_signer.sign_object(_identity(invitation))}/")


def find(token: str) -> Invitation:
    """An invitation holds only while its sender could still send it."""
    try:
        identity = _signer.unsign_object(token)
    except BadSignature:
        identity = [0]
    held = Invitation.objects.filter(pk=identity[0], by__is_superuser=True, by__is_active=True)
    found = held.first()
    if found is None or _identity(found) != identity or found.expires < timezone.now():
        raise NotFound(_("This invitation has been used, or has lapsed. Ask for a new one."))
    return found


@transaction.atomic
def accept(token: str, name: str, password: str | None) -> User:
    """With no password, the account keeps its own: only for one that is signed in already."""
    invitation = find(token)
    roles = list(invitation.roles.all())
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        find(token)  # Another request has just taken it.
    user = emails.owner(invitation.email)
    if user is None:
        emails.release(invitation.email)
        user = User(email=invitation.email)
    elif not user.is_active:
        raise Forbidden("blocked", _("This address's account is blocked. Ask the shop's owner."))
    if not user.is_staff:
        # What someone held before they were let go does not come back with a new role.
        user.is_superuser = False
        if user.pk:
            user.groups.clear()
            user.user_permissions.clear()
    if password:
        user.set_password(password)
    user.name, user.is_staff = name or user.name, True
    user.save()
    emails.prove_main(user)
    user.groups.add(*roles)
    return user


def _identity(invitation: Invitation) -> list[int]:
    return [invitation.pk, int(invitation.sent.timestamp() * 1e6)]
