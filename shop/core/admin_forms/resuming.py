"""An admin form that comes after its session ended waits, and is shown again after signing in.

Only a form that was drawn for a member of staff is kept, and only for them. That proof is also what
lets it pass with a stale CSRF token: nothing is done with it until they send it themselves.
"""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth import get_user_model
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from shop.core.admin_forms import uploads
from shop.core.errors import ShopError
from shop.core.models import KeptUpload
from shop.core.rates import RateLimit

DRAWN_FOR, _UNSENT = "drawn_for", "unsent"
_KEEPS = RateLimit("unsent-admin-forms", 30)


def drawn_for(request: HttpRequest) -> str:
    return signing.dumps([request.user.pk, _session(request)], salt=_salt(request))


def check(request: HttpRequest) -> None:
    """A form that has waited is shown first."""
    if _UNSENT in request.POST:
        message = _("Your session had ended, so nothing was done. Check this, and send it again.")
        raise ShopError("unsent", message)


class UnsentForms(MiddlewareMixin):
    """Comes before the CSRF check, since signing in again changes the token."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: Any
    ) -> HttpResponseBase | None:
        if not request.resolver_match or request.resolver_match.namespace != "admin":
            return None
        if request.method == "POST":
            return _keep(request)
        return _resume(request) if _UNSENT in request.GET else None


def _salt(request: HttpRequest) -> str:
    """The proof holds for one address, whose view is known to call `check`."""
    return f"{__name__} {request.path}"


def _session(request: HttpRequest) -> str:
    return salted_hmac(__name__, request.session.session_key or "").hexdigest()


def _keep(request: HttpRequest) -> HttpResponse | None:
    try:
        author, session = signing.loads(request.POST.get(DRAWN_FOR, ""), salt=_salt(request))
    except signing.BadSignature:
        return None
    sender = request.user.pk
    if sender and (sender != author or session == _session(request)):
        return None
    staff = get_user_model().objects.filter(pk=author, is_active=True, is_staff=True)
    if not (staff.exists() and _KEEPS.allows(str(author))):
        return None
    values = request.POST.copy()
    for name in request.POST:
        if name in ("csrfmiddlewaretoken", DRAWN_FOR) or "password" in name:
            del values[name]
    for field, files in request.FILES.lists():
        values[uploads.keep(author, field, files[-1])] = "on"
    kept = KeptUpload.objects.create(
        user_id=author, name=request.get_full_path(), content=values.urlencode().encode()
    )
    if not sender:
        messages.info(request, _("Please sign in. We have kept what you entered."))
    return HttpResponseRedirect(f"{request.path}?{_UNSENT}={kept.pk}")


def _resume(request: HttpRequest) -> HttpResponse | None:
    kept = uploads.find(request, request.GET[_UNSENT])
    if not kept or kept.name.partition("?")[0] != request.path:
        return None
    values = QueryDict(bytes(kept.content), mutable=True)
    values[_UNSENT] = "1"
    context = {"action": kept.name, "values": values.lists()}
    return render(request, "admin/unsent.html", context)
