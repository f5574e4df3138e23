"""The shop's pages that have a handle."""

from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from django.db.models import Q
from django.urls import is_valid_path

from shop.content.models import CONTACT, Page, Policy
from shop.redirects.addresses import Address
from shop.sales.models import Category, Product

ON_SALE = Q(status=Product.Status.ACTIVE, variants__is_active=True)
#: It is there without a page of its own.
CONTACT_FORM = f"/pages/{CONTACT}/"


class Kind(NamedTuple):
    model: Any
    handle: str
    shown: Q


#: By the first part of their addresses.
KINDS = {
    "products": Kind(Product, "handle", ON_SALE),
    "categories": Kind(Category, "slug", Q()),
    "pages": Kind(Page, "handle", Q(is_published=True)),
    "policies": Kind(Policy, "slug", Q(is_published=True)),
}


def exists(address: Address) -> bool:
    """Whether a visitor would find a page at just this path."""
    path = unquote(address.path)
    match path.split("/"):
        case ["", root, handle, ""] if root in KINDS and path != CONTACT_FORM:
            model, field, shown = KINDS[root]
            return bool(model.objects.filter(shown, **{field: handle}).exists())
    return bool(is_valid_path(path))


def at(address: Address) -> Address | None:
    """The page at this address, with the last slash that Shopify's addresses lack."""
    slashed = replace(address, path=f"{address.path.rstrip('/')}/")
    return next((each for each in dict.fromkeys([address, slashed]) if exists(each)), None)


def written() -> dict[str, str]:
    """The paths of the owner's pages and policies, by their handles in lower case."""
    found = {CONTACT: CONTACT_FORM}
    for root in ("policies", "pages"):
        model, field, shown = KINDS[root]
        handles = model.objects.filter(shown).values_list(field, flat=True)
        found |= {handle.lower(): f"/{root}/{handle}/" for handle in handles}
    return found
