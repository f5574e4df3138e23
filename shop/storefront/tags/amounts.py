"""Money, as a row or the API has it."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from shop.core import money, numbers
from shop.payments.models import Status
from shop.storefront.tags import register

register.filter("percent", numbers.percent)


@register.filter
def units(amount: money.Money | str) -> money.Money:
    """An amount as a number, for comparing: "0.00" is true in a template."""
    return amount if isinstance(amount, int) else int(Decimal(amount).scaleb(money.precision()))


@register.filter(name="money")
def display(amount: money.Money | str) -> str:
    return money.display(units(amount))


@register.filter
def negated(amount: money.Money | str) -> money.Money:
    return -units(amount)


@register.filter
def times(amount: money.Money | str, quantity: int) -> money.Money:
    return units(amount) * quantity


@register.filter
def largest(rows: Sequence[Mapping[str, Any]], key: str) -> money.Money:
    return max((units(row[key]) for row in rows), default=0)


@register.filter
def less_gift_cards(summary: Mapping[str, Any]) -> money.Money:
    """Of a cart or a quote."""
    cards = summary.get("gift_cards", ())
    return units(summary["total"]) - sum(units(card["pays"]) for card in cards)


@register.filter
def paid(order: Mapping[str, Any]) -> money.Money:
    return units(order["total"]) - units(order.get("credited", 0)) - units(order["due"])


@register.filter
def paid_by(order: Mapping[str, Any]) -> str:
    made = (each for each in order.get("payments", ()) if each["status"] == Status.SUCCEEDED)
    return ", ".join(dict.fromkeys(each["method"] for each in made))
