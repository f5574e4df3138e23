"""One-use links that sign in to the demo."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.core.signing import BadSignature, TimestampSigner
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from shop.accounts.models import User
from shop.core.site_url import absolute_url


def link(user: User) -> str:
    return absolute_url(reverse("demo_link", args=[user.pk, _signer(user).sign("in")]))


@require_GET
@transaction.atomic
def use_link(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    user = User.objects.select_for_update().filter(pk=pk, is_active=True).first()
    if user is None or not _is_good(user, token):
        messages.error(request, _("That link has been used. Restart the demo for a new one."))
        return redirect(settings.LOGIN_URL)
    login(request, user)
    return redirect("/admin/" if user.is_staff else "/")


def _signer(user: User) -> TimestampSigner:
    # Signing in moves `last_login`, which spends the link.
    return TimestampSigner(salt=f"{__name__}{user.pk}{user.password}{user.last_login}")


def _is_good(user: User, token: str) -> bool:
    try:
        _signer(user).unsign(token, settings.PASSWORD_RESET_TIMEOUT)
    except BadSignature:
        return False
    return True
