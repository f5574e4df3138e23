"""allauth's hooks: its emails, and who may use an address."""

from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from allauth.account import forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, EmailMultiAlternatives
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.accounts import emails
from shop.accounts.shopper import Shopper
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.core.site_url import absolute_url
from shop.jobs import composing, mail


def render(
    prefix: str, to: list[str], context: dict[str, Any], headers: dict[str, str] | None = None
) -> EmailMultiAlternatives:
    """One of allauth's emails, in the shop's look."""
    subject = composing.render([f"{prefix}_subject.txt"], context).strip()
    message = composing.compose(to, [prefix], context | {"subject": subject}, headers)
    message.subject = Adapter().format_email_subject(subject)
    return message


class Adapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": gettext_lazy(
            "That email or password is not correct. Try again, or reset your password."
        ),
        "enter_current_password": gettext_lazy("That is not your current password."),
        "too_many_login_attempts": gettext_lazy(
            "That was a lot of tries. Wait a few minutes, or reset your password."
        ),
        "duplicate_email": gettext_lazy("Your account has that email already."),
    }

    def clean_email(self, email: str) -> str:
        if email.endswith(mail.NOWHERE):
            raise ValidationError(_("Enter a valid email address."))
        return email

    def can_delete_email(self, email_address: EmailAddress) -> bool:
        """allauth goes by its `primary` mark, which an account made in the admin lacks."""
        return bool(email_address.email != email_address.user.email)

    def format_email_subject(self, subject: str) -> str:
        return " ".join(f"{Shop.current().name}: {subject}".split())

    def should_send_confirmation_mail(
        self, request: HttpRequest, email_address: EmailAddress, signup: bool
    ) -> bool:
        return self._may_mail(email_address.email, "confirmation")

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        kind = "confirmation" if "confirmation" in template_prefix else "password"
        user = context.get("user")
        if kind == "password" and user and email.lower() in emails.verified(user):
            # Counted apart, so that mail to other spellings cannot lock the mailbox's owner out.
            kind = f"password-{user.pk}"
        # A sign-up has asked already, and goes on without its email.
        if not template_prefix.endswith("_signup") and not self._may_mail(email, kind):
            words = _("That is too many emails for now. Use the last one, or try again tomorrow.")
            messages.error(self.request, words)
            raise ImmediateHttpResponse(redirect(self.request.path))
        # allauth takes the site's name and its links from the Host header.
        site = SimpleNamespace(name=Shop.current().name, domain=settings.SHOP_URL)
        links = {
            name: absolute_url(urlsplit(link).path)
            for name, link in context.items()
            if name.endswith("_url")
        }
        super().send_mail(template_prefix, email, context | links | {"current_site": site})

    def render_mail(
        self,
        template_prefix: str,
        email: str | list[str],
        context: dict[str, Any],
        headers: dict[str, str] | None = None,
    ) -> EmailMessage:
        return render(
            template_prefix, [email] if isinstance(email, str) else email, context, headers
        )

    def confirm_email(self, request: HttpRequest, email_address: EmailAddress) -> bool:
        try:
            emails.require_free(email_address.user, email_address.email)
        except ShopError as refusal:
            messages.error(request, refusal.message)
            return False
        return bool(super().confirm_email(request, email_address))

    def _may_mail(self, email: str, kind: str) -> bool:
        return mail.allows(email, kind, network=Shopper.of(self.request).network)


class SignupForm(forms.SignupForm):
    def validate_unique_email(self, value: str) -> str:
        if emails.owner(value):
            raise ValidationError(
                _("That email already has an account. Sign in, or reset the password to get in.")
            )
        return value

    def save(self, request: HttpRequest) -> Any:
        emails.release(self.cleaned_data["email"])
        return super().save(request)


class ResetPasswordForm(forms.ResetPasswordForm):
    def save(self, request: HttpRequest, **kwargs: Any) -> Any:
        owner = emails.owner(self.cleaned_data["email"])
        self.users = [owner] if owner and owner.is_active else []
        for user in self.users:
            # Now, and not at the reset: any address that is added meanwhile voids the link.
            emails.drop_others_if_unproven(user)
        return super().save(request, **kwargs)
