"""A form that came after its session ended, or with a stale CSRF token.

Nothing is done with it. Its values wait in the session, and fill the same form in again for the
person to send themselves.
"""

import time
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views import csrf

SESSION_KEY = "shop_unsent"
#: Hidden fields: the id of the customer to whom a form was shown, if any, and its page.
SHOWN_TO, SHOWN_AT = "shown_to", "shown_at"
KEPT_SECONDS = 3600
MAX_FORMS, MAX_LENGTH = 5, 50_000
_NOT_ENTERED = {"csrfmiddlewaretoken", "once", "next", SHOWN_TO, SHOWN_AT}


class Unsent(QueryDict):
    """The values of such a form."""


def reader(request: HttpRequest) -> str:
    """What `SHOWN_TO` holds."""
    return str(request.user.pk or "")


def is_background(request: HttpRequest) -> bool:
    """Whether a script sent it, while the person carries on with the page."""
    return "X-Background" in request.headers


def has_lost_session(request: HttpRequest) -> bool:
    return bool(request.POST.get(SHOWN_TO)) and not request.user.is_authenticated


def keep(request: HttpRequest) -> bool:
    """Whether there was anything to keep. Passwords never are."""
    entered = [
        (name, value)
        for name, values in request.POST.lists()
        if name not in _NOT_ENTERED and "password" not in name
        for value in values
    ]
    encoded = urlencode(entered)
    if not any(value for _name, value in entered) or len(encoded) > MAX_LENGTH:
        return False
    others = [each for each in _waiting(request) if each["path"] != request.path]
    form = {"path": request.path, "values": encoded, "by": request.POST.get(SHOWN_TO, "")[:20]}
    request.session[SESSION_KEY] = [*others, form | {"at": time.time()}][-MAX_FORMS:]
    return True


def take(request: HttpRequest) -> QueryDict | None:
    """What waits for this page. It is given once, and only to whoever entered it."""
    waiting = _waiting(request)
    for form in waiting:
        if form["path"] == request.path and form["by"] in ("", reader(request)):
            request.session[SESSION_KEY] = [each for each in waiting if each is not form]
            return Unsent(form["values"])
    return None


def sign_in_first(request: HttpRequest) -> str:
    """Where to go, for a form that needs an account which is not signed in."""
    page = _shown_at(request)
    # A script that is turned away sends the form again in the open.
    if not is_background(request):
        if keep(request):
            page = _form_page(request)
            messages.info(request, _("Please sign in. We have kept what you entered."))
        else:
            messages.info(request, _("Please sign in, and then try that again."))
    return redirect_to_login(page).url


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's refusal, unless the form is from one of the shop's own pages."""
    own = (None, settings.SHOP_URL, f"{request.scheme}://{request.get_host()}")
    if request.headers.get("Origin") not in own or SHOWN_AT not in request.POST:
        return csrf.csrf_failure(request, reason)
    if has_lost_session(request):
        onward = sign_in_first(request)
    elif is_background(request):
        onward = _shown_at(request)
    elif request.POST.get(SHOWN_TO, "") in ("", reader(request)) and keep(request):
        onward = _form_page(request)
    else:
        messages.warning(request, _("That page had expired, so nothing was done. Try it again."))
        onward = _shown_at(request)
    return HttpResponseRedirect(f"{reverse('resume')}?{urlencode({'next': onward})}")


def resume(request: HttpRequest) -> HttpResponse:
    """A stop on the way back to the form, where a browser that refuses cookies shows itself."""
    if not request.COOKIES:
        return render(request, "403_csrf.html", status=403)
    return HttpResponseRedirect(_local(request.GET.get("next", "")) or "/")


def _waiting(request: HttpRequest) -> list[dict]:
    oldest = time.time() - KEPT_SECONDS
    return [form for form in request.session.get(SESSION_KEY, []) if form["at"] > oldest]


def _shown_at(request: HttpRequest) -> str:
    return _local(request.POST.get(SHOWN_AT, "")) or request.get_full_path()


def _form_page(request: HttpRequest) -> str:
    """The address that takes the form, which also draws it."""
    page = _shown_at(request)
    return page if urlsplit(page).path == request.path else request.get_full_path()


def _local(url: str) -> str:
    is_local = url.startswith("/") and url.isprintable() and len(url) <= 2000
    return url if is_local and url_has_allowed_host_and_scheme(url, None) else ""
