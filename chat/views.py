"""What the widget fetches: a guest's session and, from another origin, its own files."""

from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.views import static
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_GET, require_safe

from agentcore.drf import guest_id


@login_not_required
@require_GET
@never_cache
def session(request: HttpRequest) -> HttpResponse:
    """A handshake cannot set a cookie, so the widget comes here first for a guest's."""
    if not request.user.is_authenticated:
        guest_id(request, create=True)
    return HttpResponse(status=204)


@login_not_required
@require_safe
@cache_control(no_cache=True)
def widget(request: HttpRequest, name: str = "") -> HttpResponseBase:
    """The widget's markup, or one of its files. Any origin may read them: they are nobody's own.

    Browsers ask for CORS headers on modules, and a site's static server may not send them.
    """
    response: HttpResponseBase
    if not name:
        response = HttpResponse(render_to_string("chat/embedded.html"))
    elif found := finders.find(f"chat/{name}"):
        response = static.serve(request, name, str(Path(found).parent))
    else:
        raise Http404
    response["Access-Control-Allow-Origin"] = "*"
    return response
