"""Where a menu's link or a button leads: from what the owner types, to what a page draws."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.content.models import Linking, Page, Policy
from shop.core.errors import Invalid
from shop.sales import inventory
from shop.sales.models import Category, Product, Variant

Target = Category | Product | Page | Policy

#: By the start of their addresses: the model, and the fields of its handle and its name.
_KINDS: dict[str, tuple[Any, str, str]] = {
    "categories": (Category, "slug", "name"),
    "pages": (Page, "handle", "title"),
    "policies": (Policy, "slug", "title"),
    "products": (Product, "handle", "name"),
}
#: The pages that every shop has.
FIXED = {
    "/": gettext_lazy("Home"),
    "/products/": gettext_lazy("All products"),
    "/pages/contact/": gettext_lazy("Contact us"),
    "/policies/": gettext_lazy("Policies"),
    "/orders/": gettext_lazy("Track an order"),
}
_OWN = re.compile(rf"/({'|'.join(_KINDS)})/([^/?#]+)/?")
_SUGGESTED = 8


@dataclass(frozen=True)
class Link:
    label: object
    #: Empty for a heading, which only holds other links.
    url: str
    children: Sequence["Link"] = ()


def to(target: Target, children: Sequence[Link] = ()) -> Link:
    return Link(str(target), target.get_absolute_url(), children)


def with_targets(rows: QuerySet[Any]) -> QuerySet[Any]:
    """All that `of` needs, in the one query."""
    on_sale = Variant.objects.filter(
        product=OuterRef("to_product"), is_active=True, product__status=Product.Status.ACTIVE
    )
    rows = rows.select_related("to_category", "to_product", "to_page", "to_policy")
    rows = rows.defer("to_product__description", "to_page__body", "to_policy__body")
    marked: QuerySet[Any] = rows.annotate(is_on_sale=Exists(on_sale))
    return marked


def of(row: Linking, label: str) -> Link | None:
    """None if it leads nowhere, or to something that shoppers cannot see."""
    if (target := row.target) is None:
        name = label or FIXED.get(row.address) or re.sub(r"^\w+:(//)?", "", row.address)
        return Link(name, row.address) if row.address else None
    is_shown = vars(row)["is_on_sale"] if row.to_product else getattr(target, "is_published", True)
    return Link(label or str(target), target.get_absolute_url()) if is_shown else None


def as_typed(row: Linking) -> str:
    return row.target.get_absolute_url() if row.target else row.address


def point(row: Linking, typed: str) -> None:
    """At an address, or at the one thing of that name. Raises `Invalid`."""
    found = _read(typed.strip()) if typed.strip() else ""
    row.address = found if isinstance(found, str) else ""
    for model, *_fields in _KINDS.values():
        setattr(row, f"to_{model._meta.model_name}", found if isinstance(found, model) else None)


def suggest(text: str) -> Iterator[tuple[str, str]]:
    """Addresses, each with its name, for what has been typed so far."""
    yield from ((url, str(name)) for url, name in FIXED.items() if text.lower() in name.lower())
    for model, _handle, name in _KINDS.values():
        rows = model.objects.filter(**{f"{name}__icontains": text})
        if model is Product:
            rows = inventory.search(model.objects.order_by("-pk"), text)
        for each in rows[:_SUGGESTED]:
            yield each.get_absolute_url(), f"{each} ({model._meta.verbose_name})"


def _read(typed: str) -> Target | str:
    own = settings.SHOP_URL.rstrip("/")
    if f"{typed}/".startswith(f"{own}/"):
        typed = typed.removeprefix(own) or "/"
    if re.fullmatch(r"/(?![/\\])\S*", typed) and typed.isprintable():
        return _at(typed)
    if re.fullmatch(r"mailto:\S+@\S+|tel:[-+()\d .]+", typed):
        return typed
    if named := _named(typed):
        return named
    if re.fullmatch(r"[^\s@/:]+@[^\s@/:]+", typed):
        return f"mailto:{typed}"
    url = typed if "://" in typed else f"https://{typed}"
    try:
        URLValidator(["http", "https"])(url)
    except ValidationError:
        message = _("Choose from the list, or paste an address such as https://example.com/.")
        raise Invalid("not_a_link", message) from None
    return url


def _at(path: str) -> Target | str:
    if (whole := f"{path.rstrip('/')}/") in FIXED:
        return whole
    if not (own := _OWN.fullmatch(path)):
        return path
    model, field, _name = _KINDS[own[1]]
    handle = unquote(own[2])
    rows = model.objects.filter(**{field: handle})
    found: Target | None = rows.first() if handle.isprintable() else None
    if not found:
        raise Invalid("not_a_link", _("The shop has nothing at that address."))
    return found


def _named(name: str) -> Target | str | None:
    found: list[Target | str] = [
        each
        for model, _handle, field in _KINDS.values()
        for each in model.objects.filter(**{f"{field}__iexact": name})[:2]
    ]
    if len(found) > 1:
        raise Invalid("ambiguous", _("Several things have that name. Choose one from the list."))
    found += [url for url, label in FIXED.items() if label.lower() == name.lower()]
    return found[0] if found else None
