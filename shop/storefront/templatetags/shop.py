"""Filters and tags that pages and cards share. They take a row's value or the API's JSON for it."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

from django import forms, template
from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from django_countries import countries

from shop import actions
from shop.accounts import addresses
from shop.accounts.forms import home_country, postal_fields
from shop.accounts.models import Address, User
from shop.actions.inputs import Input
from shop.actions.lines import ItemsForm, Units
from shop.content.models import Policy
from shop.core import money, numbers
from shop.core.errors import ShopError
from shop.deposits import services as deposits
from shop.deposits.models import Entry
from shop.orders.models import Document, Event, Order, Parcel, PastOrder
from shop.orders.models.orders import AT_PICKUP
from shop.payments import sources
from shop.payments.gateways import Gateway
from shop.payments.models import SavedMethod, Status
from shop.pricing import delivery
from shop.pricing.tax import parts
from shop.refunds.models import Return
from shop.storefront import layout, unsent
from shop.storefront.pages import ListPage

register = template.Library()
register.filter("address_fault", addresses.fault_of)
register.filter("percent", numbers.percent)

CHOICES: dict[str, list[tuple[str, Any]]] = {
    "order": [*Order.Status.choices, *Order.Outcome.choices],
    "parcel": Parcel.Status.choices,
    "payment": Status.choices,
    "return": Return.Status.choices,
    "return_kind": Return.Kind.choices,
    "document": Document.Kind.choices,
    "entry": Entry.Kind.choices,
    "role": Event.Role.choices,
}
CHOICES["pickup"] = [*CHOICES["order"], *CHOICES["parcel"], *AT_PICKUP.items()]
ORDERS_TO_CHOOSE_FROM = 5
STAGES = ["confirmed", "preparing", "shipped", "delivered"]
TONES = {
    **dict.fromkeys(["delivered", "succeeded", "received"], "good"),
    **dict.fromkeys(["unpaid", "pending", "delayed", "requested"], "warn"),
    **dict.fromkeys(["failed", "rejected"], "bad"),
    **dict.fromkeys(["cancelled", "expired", "returned", "refunded"], "quiet"),
}


@register.filter
def units(amount: money.Money | str) -> money.Money:
    """An amount as a number, for comparing: "0.00" is true in a template."""
    return amount if isinstance(amount, int) else int(Decimal(amount).scaleb(money.precision()))


@register.filter(name="money")
def display(amount: money.Money | str) -> str:
    return money.display(units(amount))


@register.filter
def order_total(order: Mapping[str, Any]) -> str:
    """A past order may be in another currency."""
    currency = order.get("past", {}).get("currency", "")
    return money.display(int(Decimal(order["total"]).scaleb(money.precision(currency))), currency)


@register.filter
def order_number(order: Mapping[str, Any]) -> str:
    return str(order["past"]["reference"] if "past" in order else order["id"])


@register.filter
def negated(amount: money.Money | str) -> money.Money:
    return -units(amount)


@register.filter
def times(amount: money.Money | str, quantity: int) -> money.Money:
    return units(amount) * quantity


@register.filter
def day(moment: datetime | str) -> str:
    return formats.date_format(_local(moment), "DATE_FORMAT")


@register.filter
def calendar_day(value: str) -> str:
    return formats.date_format(date.fromisoformat(value), "DATE_FORMAT")


@register.filter
def moment(moment: datetime | str) -> str:
    return formats.date_format(_local(moment), "DATETIME_FORMAT")


@register.filter
def last_minute(end: datetime | str) -> datetime:
    """An end at midnight reads as 11:59 p.m. of the day before, which nobody can mistake."""
    local = _local(end)
    return local - timedelta(minutes=1) if (local.hour, local.minute) == (0, 0) else local


@register.filter
def label(value: str, kind: str) -> str:
    return str(dict(CHOICES[kind])[value])


@register.filter
def badge(status: str, kind: str) -> str:
    tone = TONES.get(status, "info")
    return format_html('<span class="badge badge--{}">{}</span>', tone, label(status, kind))


@register.filter
def standing(order: Mapping[str, Any]) -> str:
    """What an order reads as: its outcome, if it has one, or else its status."""
    return str(order.get("outcome") or order["status"])


@register.filter
def order_badge(order: Mapping[str, Any]) -> str:
    return badge(standing(order), "pickup" if order.get("is_pickup") else "order")


@register.filter
def stages(status: str, is_pickup: bool = False) -> list[tuple[str, bool, bool]]:
    """An order's way to the door: each stage, whether it is reached, and whether it is the last."""
    here = Order.Status.SHIPPED if status == Order.Status.PARTLY_SHIPPED else status
    if here not in STAGES:
        return []
    at, kind = STAGES.index(here), "pickup" if is_pickup else "order"
    return [(label(each, kind), n <= at, n == at) for n, each in enumerate(STAGES)]


@register.filter
def is_open(request: Mapping[str, Any]) -> bool:
    return request["status"] in Return.OPEN


@register.filter
def postal_lines(address: Mapping[str, str]) -> list[str]:
    return Address(**{field: address.get(field, "") for field in Address.FIELDS}).postal_lines()


@register.filter
def arrival(way: Mapping[str, Any]) -> str:
    dates = delivery.Arrival(*(date.fromisoformat(str(way[end])) for end in ("earliest", "latest")))
    return delivery.in_words(dates, is_pickup="pickup" in way)


@register.simple_tag
@lru_cache
def icon(name: str) -> str:
    sprite = static("storefront/icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag(takes_context=True)
def form_keys(context: template.Context) -> str:
    """The CSRF token, the form's origin, and the key with which a form sent twice acts once."""
    return format_html(
        '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
        '{}<input type="hidden" name="once" value="{}">',
        context["csrf_token"],
        form_origin(context),
        secrets.token_urlsafe(12),
    )


@register.simple_tag(takes_context=True)
def form_origin(context: template.Context) -> str:
    """To whom a form is shown, and where, for the way back to it if its session ends."""
    request = context["request"]
    origin = {unsent.SHOWN_TO: unsent.reader(request), unsent.SHOWN_AT: request.get_full_path()}
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', origin.items())


@register.simple_tag(takes_context=True)
def refill(context: template.Context, form: Any) -> str:
    """Put what was kept into one of allauth's forms, whose views know nothing of it."""
    if not form.is_bound and (kept := unsent.take(context["request"])):
        form.initial |= kept.dict()
        form.is_unsent = True
    return ""


@register.simple_tag(takes_context=True)
def page_link(context: template.RequestContext, page_obj: ListPage, step: int) -> str:
    query = context.request.GET.copy()
    query[page_obj.parameter] = str(page_obj.number + step)
    return f"?{query.urlencode()}"


@register.inclusion_tag("storefront/account/menu_item.html", takes_context=True)
def menu_item(
    context: template.RequestContext, name: str, picture: str, words: str
) -> dict[str, Any]:
    url, here = reverse(name), context.request.path
    is_current = here == url if name == "account" else here.startswith(url)
    return {"url": url, "picture": picture, "words": words, "is_current": is_current}


@register.simple_tag
def document_sums(document: Document) -> dict[str, Any]:
    """A document's lines, and their sums in all and for each tax."""
    lines = list(document.lines.all())
    sold = [line for line in lines if not line.gift_card]
    gift_cards = sum(line.total for line in lines if line.gift_card)
    return {
        "lines": lines,
        "levies": parts.levies(portion for line in sold for portion in line.portions),
        "net": document.total - document.tax - gift_cards,
        "gift_cards": gift_cards,
        "currency": settings.SHOP_CURRENCY,
        "discount": sum(line.discount for line in lines),
    }


@register.simple_tag
def tax_terms() -> dict[str, Any]:
    """What can be said of tax before there is an address."""
    shop = layout.current().shop
    added_in = [countries.name(code) for code in shop.tax_added_in]
    return {"included": shop.prices_include_tax and not shop.charges_no_tax, "added_in": added_in}


@register.simple_tag
def terms_of_sale() -> Policy | None:
    return layout.current().terms


@register.simple_tag
def public_gateways() -> dict[str, Gateway]:
    """The ways to pay that need no account, by their value of `payment`."""
    return {sources.choice_of(gateway): gateway for gateway in sources.offered(None)}


@register.simple_tag
def saved_methods(user: User | None) -> list[SavedMethod]:
    return sources.usable_methods(user)


@register.simple_tag
def address_form(
    initial: Mapping[str, str] | None, refusal: Any = None, bare: bool = False
) -> dict[str, Any]:
    """The fields of a card's `new_address` argument, each with its fault. They suit any country.

    `bare` is for an operation whose own arguments are the address.
    """
    given = {"country": home_country(), **(initial or {})}
    faults = {each["attr"]: each["detail"] for each in refusal["errors"]} if refusal else {}
    form = forms.Form(auto_id=False)
    for name, field in postal_fields().items():
        form.fields[name if bare else f"new_address.{name}"] = field
        field.initial = given.get(name)
    rows = [(each, faults.get(each.name)) for each in form]
    main, business = rows[: -len(Address.BUSINESS)], rows[-len(Address.BUSINESS) :]
    return {
        "main": main,
        "business": business,
        "is_business": any(map(given.get, Address.BUSINESS)),
    }


@register.filter
def updated_with(record: Mapping[str, Any] | None, given: Mapping[str, Any]) -> dict[str, Any]:
    return {**(record or {}), **given}


@register.filter
def largest(rows: Sequence[Mapping[str, Any]], key: str) -> money.Money:
    return max((units(row[key]) for row in rows), default=0)


@register.filter
def stars(rating: Decimal | float) -> str:
    full = int(float(rating) + 0.5)
    name = _("%s out of 5") % formats.number_format(rating)
    marks = "★" * full + "☆" * (5 - full)
    return format_html('<span class="stars" role="img" aria-label="{}">{}</span>', name, marks)


@register.filter
def words(text: str) -> list[str]:
    return text.split()


@register.filter
def having(rows: Sequence[Mapping[str, Any]], key: str) -> list[Mapping[str, Any]]:
    return [row for row in rows if row.get(key)]


@register.filter
def lacking(rows: Sequence[Mapping[str, Any]], key: str) -> list[Mapping[str, Any]]:
    return [row for row in rows if not row.get(key)]


@register.filter
def families(categories: Sequence[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """Categories in the tree's order, split before each one that is at the top."""
    split: list[list[Mapping[str, Any]]] = []
    for category in categories:
        if category["parent"] is None or not split:
            split.append([])
        split[-1].append(category)
    return split


@register.filter
def selected_variant(product: Mapping[str, Any]) -> Mapping[str, Any]:
    variants: Sequence[Mapping[str, Any]] = product["variants"]
    return max(variants, key=lambda each: each["id"] == product.get("selected"))


@register.filter
def pictures(product: Mapping[str, Any]) -> list[str]:
    """Those that its variants show, each once, and the chosen one's first."""
    variants = [selected_variant(product), *product["variants"]]
    return list(dict.fromkeys(_picture(each, product) for each in variants))


@register.simple_tag
def picture_of(variant: Mapping[str, Any], product: Mapping[str, Any], shown: list[str]) -> int:
    return shown.index(_picture(variant, product))


def _picture(variant: Mapping[str, Any], product: Mapping[str, Any]) -> str:
    return str(variant.get("image") or next(iter(product["images"]), ""))


@register.filter
def cheapest(variants: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The variant that costs least, with the `max_price` among them all."""
    by_price = sorted(variants, key=lambda variant: units(variant["price"]))
    return {**by_price[0], "max_price": by_price[-1]["price"]}


@register.simple_tag
def stored_order(order: Mapping[str, Any]) -> Order:
    """The row behind an order that the API gave. Never for values that a browser sent."""
    return Order.objects.prefetch_related("lines").get(pk=order["id"])


@register.simple_tag
def stored_past_order(order: Mapping[str, Any]) -> PastOrder:
    return PastOrder.objects.get(pk=order["id"])


@register.filter
def with_actions(returns: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Returns that the API gave, each with the `actions` that its customer is offered."""
    rows = Return.objects.in_bulk([each["id"] for each in returns])
    return [{**each, "actions": actions.offered(rows[each["id"]], ())} for each in returns]


@register.simple_tag
def order_actions(order: Order, can: Sequence[str], *but: str) -> list[actions.Action]:
    return actions.offered(order, can, but)


@register.simple_tag
def staff_actions(order: Mapping[str, Any], tools: Collection[str]) -> list[actions.Action]:
    """What the reader can do now with an order that the API gave."""
    row, theirs = stored_order(order), actions.registered(Order, staff=True)
    return [each for each in theirs if each.name in tools and each.is_offered(row)]


@register.filter
def with_decisions(
    returns: Sequence[Mapping[str, Any]], tools: Collection[str]
) -> list[dict[str, Any]]:
    """Returns that the API gave, each with the `actions` that the reader can take now."""
    rows = Return.objects.in_bulk([each["id"] for each in returns if is_open(each)])
    theirs = [each for each in actions.registered(Return, staff=True) if each.name in tools]
    offered = {pk: [x for x in theirs if x.is_offered(row)] for pk, row in rows.items()}
    return [{**each, "actions": offered.get(each["id"], [])} for each in returns]


@register.simple_tag
def order_choice(
    name: str, named: Mapping[str, Any] | None, latest: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """An action, and the orders that allow it among those that the API gave, each with its row."""
    action = next(each for each in actions.registered(Order) if each.name == name)
    given = lacking([named] if named else latest, "past")
    rows = Order.objects.prefetch_related("lines").in_bulk([each["id"] for each in given])
    pairs = ((each, rows[each["id"]]) for each in given)
    found = list(islice((x for x in pairs if action.is_offered(x[1])), ORDERS_TO_CHOOSE_FROM + 1))
    reason = ""
    if named and "past" in named:
        reason = named["past"]["note"]
    elif named and not found:
        try:
            action.check(rows[named["id"]])
        except ShopError as refusal:
            reason = refusal.message
    return {
        "action": action,
        "orders": found[:ORDERS_TO_CHOOSE_FROM],
        "has_more": len(found) > ORDERS_TO_CHOOSE_FROM,
        "has_items": any(isinstance(each, Units) for each in action.inputs),
        "reason": reason,
    }


@register.simple_tag
def input_form(asked: Input, order: Order, given: Mapping[str, Any]) -> forms.Form:
    form = ItemsForm(auto_id=False, initial=dict(given))
    form.fields = asked.form_fields(order)
    return form


@register.filter
def ticked(given: Mapping[str, Any], line: int) -> Mapping[str, Any] | None:
    """What a form's `items` say of this line."""
    items = given.get("items")
    rows = [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []
    return next((each for each in rows if same(each.get("line"), line)), None)


@register.filter
def same(one: object, other: object) -> bool:
    """An id is a number in an answer, and text in a form."""
    return str(one) == str(other)


@register.filter
def has_deposit(user: User | None) -> bool:
    return bool(user and deposits.balance(user))


def _local(moment: datetime | str) -> datetime:
    return timezone.localtime(datetime.fromisoformat(moment) if isinstance(moment, str) else moment)
