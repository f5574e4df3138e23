"""The widget for a front end on another origin, which loads it with one script tag.

Browsers ask for CORS headers on modules, and a site's static server may not send them.
"""

from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.views import static
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe


@login_not_required
@require_safe
@cache_control(no_cache=True)
def widget(request: HttpRequest, name: str = "") -> HttpResponseBase:
    """The widget's markup, or one of its files. Any origin may read them: they are nobody's own."""
    response: HttpResponseBase
    if not name:
        response = HttpResponse(render_to_string("chat/embedded.html"))
    elif found := finders.find(f"chat/{name}"):
        response = static.serve(request, name, str(Path(found).parent))
    else:
        raise Http404
    response["Access-Control-Allow-Origin"] = "*"
    return response
