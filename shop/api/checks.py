"""What `manage.py check` says of a site's own operations."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Any

from django.core import checks
from django.urls import URLPattern, URLResolver, get_resolver

CATCH_ALL = "no_such_operation"


def routes_are_reachable(**_: Any) -> list[checks.Warning]:
    """A route behind the catch-all would be in the document, and answer 404."""
    behind = dropwhile(lambda each: each[1] != CATCH_ALL, _routes(get_resolver().url_patterns))
    return [
        checks.Warning(
            f"No request reaches {route}: the shop answers 404 for the rest of api/v1/.",
            hint="Put it before the shop's URLs.",
            id="shop.W101",
        )
        for route, name in behind
        if route.startswith("api/v1/") and name != CATCH_ALL
    ]


def _routes(
    patterns: Iterable[URLPattern | URLResolver], prefix: str = ""
) -> Iterator[tuple[str, str | None]]:
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, route)
        else:
            yield route, each.name
