"""What all views share: their methods, their caching, their error pages and their paging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, TypeVar

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_http_methods

from shop.accounts.models import User
from shop.core.errors import ShopError
from shop.orders.past.finding import WithPast
from shop.storefront import analytics, unsent

View = Callable[..., HttpResponse]
Row = TypeVar("Row")

PAGE_SIZE = 24
LAST_PAGE = 100_000


def public(view: View) -> View:
    """A page that anyone may see. Its header is still the visitor's own, so no proxy keeps it."""
    return cache_control(private=True, no_cache=True)(_page(view))


def personal(view: View) -> View:
    """A page about the shopper, who may be a guest. Nothing keeps it."""

    @wraps(view)
    def for_its_reader(request: HttpRequest, **path: Any) -> HttpResponse:
        if unsent.has_lost_session(request):
            return redirect_to_login(request.get_full_path())
        return view(request, **path)

    return never_cache(_page(for_its_reader))


def for_customers(view: View) -> View:
    """A personal page that needs an account. The view is given the user after the request."""

    @wraps(view)
    def with_user(request: HttpRequest, **path: Any) -> HttpResponse:
        assert isinstance(request.user, User)
        return view(request, request.user, **path)

    return personal(login_required(with_user))


def is_opened(request: HttpRequest) -> bool:
    """A link checker's HEAD, or a picture with this address, is not someone opening a link."""
    shown_as = request.headers.get("Sec-Fetch-Dest", "document")
    return request.method != "HEAD" and shown_as == "document"


def _page(view: View) -> View:
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def answer(request: HttpRequest, **path: Any) -> HttpResponse:
        try:
            return analytics.allow(request, view(request, **path))
        except ShopError as error:
            # A guest reaches an order again through its link, and finds the form filled in.
            if error.status == 404 and unsent.SHOWN_AT in request.POST:
                unsent.keep(request)
            template = "404.html" if error.status == 404 else "storefront/refused.html"
            page = render(request, template, {"refusal": error}, status=error.status)
            return analytics.allow(request, page)

    return answer


@dataclass(frozen=True)
class ListPage(Generic[Row]):
    """One page of a list. There is no count, which would grow with the table."""

    rows: Sequence[Row]
    number: int
    has_next: bool
    parameter: str = "page"


def page_number(request: HttpRequest, name: str = "page") -> int:
    text = request.GET.get(name, "")
    return min(max(int(text[:9]), 1), LAST_PAGE) if text.isdecimal() else 1


def paginate(
    request: HttpRequest,
    rows: QuerySet[Any] | list[Any] | WithPast,
    name: str = "page",
    size: int = PAGE_SIZE,
) -> ListPage[Any]:
    number = page_number(request, name)
    found = list(rows[(number - 1) * size : number * size + 1])
    return ListPage(found[:size], number, len(found) > size, name)
