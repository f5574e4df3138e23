"""The shop's pages that have a handle."""

from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.db.models import Q
from django.urls import is_valid_path

from shop.content.models import Policy
from shop.redirects.addresses import Address
from shop.sales.models import Category, Product

ON_SALE = Q(status=Product.Status.ACTIVE, variants__is_active=True)


class Kind(NamedTuple):
    model: Any
    handle: str
    shown: Q


#: By the first part of their addresses.
KINDS = {
    "products": Kind(Product, "handle", ON_SALE),
    "categories": Kind(Category, "slug", Q()),
    "policies": Kind(Policy, "slug", Q(is_published=True)),
}


def exists(address: Address) -> bool:
    """Whether a visitor would find a page at just this path."""
    path = unquote(address.path)
    match path.split("/"):
        case ["", root, handle, ""] if root in KINDS:
            model, field, shown = KINDS[root]
            return bool(model.objects.filter(shown, **{field: handle}).exists())
    return bool(is_valid_path(path))


def at(address: Address) -> Address | None:
    """The page at this address, with the last slash that Shopify's addresses lack."""
    slashed = replace(address, path=f"{address.path.rstrip('/')}/")
    return next((each for each in dict.fromkeys([address, slashed]) if exists(each)), None)


def named(root: str, handles: list[str]) -> str | None:
    """The path of the first of these that is shown, in any letter case. For the small tables."""
    model, field, shown = KINDS[root]
    found = {
        each.lower(): each for each in model.objects.filter(shown).values_list(field, flat=True)
    }
    return next((f"/{root}/{found[each]}/" for each in handles if each in found), None)
