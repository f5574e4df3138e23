"""What a new password does, and the addresses in a customer's export."""

from typing import Any

from allauth.account.models import EmailAddress
from allauth.account.signals import email_changed, password_changed, password_reset
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext

from shop.accounts import emails, marketing
from shop.accounts.models import Invitation, MarketingConsent, User
from shop.accounts.signals import erasing, exporting
from shop.core.site_url import absolute_url
from shop.jobs import mail


@receiver(pre_save, sender=User)
def end_tokens(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    """Here, since the pages, the admin and `changepassword` have nothing else in common."""
    if instance.pk and (update_fields is None or "password" in update_fields):
        instance.tokens.exclude(user__password=instance.password).delete()


@receiver(password_reset)
def verify_by_reset(user: User, **_: Any) -> None:
    emails.prove_main(user)


@receiver([password_changed, password_reset])
def tell_of_password(user: User, **_: Any) -> None:
    if emails.is_proven(user, user.email) or mail.allows(user.email, "password-changed"):
        mail.send(
            user.email,
            gettext("Your password was changed"),
            templates=["password_changed"],
            context={"link": absolute_url(reverse("account_reset_password"))},
        )


@receiver(email_changed)
def move_consent(from_email_address: Any, to_email_address: EmailAddress, **_: Any) -> None:
    if from_email_address:
        marketing.follow(from_email_address.email, to_email_address.email)


@receiver(erasing)
def erase_by_address(user: User, **_: Any) -> None:
    for model in (Invitation, MarketingConsent):
        model.objects.filter(email__in=emails.all_of(user)).delete()


@receiver(exporting)
def export_addresses(user: User, **_: Any) -> dict[str, Any]:
    rows = EmailAddress.objects.filter(user=user).values("email", "verified")
    answers = MarketingConsent.objects.filter(email__in=emails.all_of(user))
    return {
        "email_addresses": list(rows),
        "marketing_consent": list(answers.values("email", "given", "source", "changed")),
    }
