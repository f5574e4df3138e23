"""Where the owner's analytics scripts run, and what the content security policy then allows."""

from typing import Any
from urllib.parse import urlsplit

from csp.decorators import csp_update
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import Resolver404, ResolverMatch, resolve
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from shop.content.analytics import Script, Snippet
from shop.storefront import layout

#: The pages that hold no secret in their address, links or fields. A new page is out.
MEASURED = {
    *("home", "products", "category", "product", "related", "compare"),
    *("page", "policy", "policies"),
}
_DIRECTIVES = ("script-src", "connect-src", "frame-src")


def scripts_for(request: HttpRequest, snippet: Snippet) -> list[Script]:
    """A script has its reader's powers, so none is for staff."""
    if not (snippet.scripts and _is_measured(request.resolver_match)):
        return []
    if request.user.is_staff or request.headers.get("Sec-GPC") == "1" or _may_tell(request):
        return []
    request.analytics_origins = snippet.origins  # type: ignore[attr-defined]
    return snippet.scripts


def allow(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Widen the policy of a page that was given scripts, and of no other."""
    if not (origins := getattr(request, "analytics_origins", None)):
        return response
    usual: Any = settings.CONTENT_SECURITY_POLICY["DIRECTIVES"]
    # A directive that is named no longer falls back on the default.
    more = {
        x: [*([] if x in usual else usual.get("default-src", [])), *origins] for x in _DIRECTIVES
    }
    csp_update(more)(lambda _request: response)(request)
    return response


@require_safe
@cache_control(public=True, max_age=24 * 3600)
def code(request: HttpRequest, digest: str) -> HttpResponse:
    for script in layout.current().analytics.scripts:
        if script.digest == digest:
            return HttpResponse(script.code, content_type="text/javascript; charset=utf-8")
    raise Http404


def _is_measured(match: ResolverMatch | None) -> bool:
    return match is not None and match.view_name in MEASURED


def _may_tell(request: HttpRequest) -> bool:
    """Whether the page before may have a secret in its address, which scripts report too."""
    try:
        before = urlsplit(request.headers.get("Referer", ""))
        if before.netloc not in (request.get_host(), urlsplit(settings.SHOP_URL).netloc):
            return False
        match = resolve(before.path)
    except (Resolver404, ValueError):
        return True
    return not _is_measured(match) and bool(before.query or match.args or match.kwargs)
