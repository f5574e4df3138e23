"""What the reader can do with an order or a return, and the form for it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import Any

from django import forms

from shop import actions
from shop.actions.inputs import Input
from shop.actions.lines import ItemsForm, Units
from shop.core.errors import ShopError
from shop.orders.models import Order
from shop.refunds.models import Return
from shop.sales.search.words import fold, terms
from shop.storefront.tags import register
from shop.storefront.tags.orders import stored_order
from shop.storefront.tags.statuses import is_open
from shop.storefront.tags.values import lacking, same

ORDERS_TO_CHOOSE_FROM = 5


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


@register.simple_tag
def named_lines(form: ItemsForm, words: str) -> set[int]:
    """The lines that a word singles out. Of two shirts, "shirt" names neither."""
    said = terms(fold(words), pairs=False)
    named = {item.line.pk: said & terms(fold(str(item)), pairs=False) for item, _ in form.items}
    uses = Counter(term for found in named.values() for term in found)
    return {line for line, found in named.items() if any(uses[term] == 1 for term in found)}
