"""The taxes on an amount, each by its name, in parts that add up exactly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.core import money
from shop.core.money import Money


class Tax(NamedTuple):
    name: str
    percent: Decimal
    #: It is charged on the other taxes too.
    compound: bool = False
    #: It is charged on these goods' share of the shipping, where shipping is taxed as the goods.
    on_shipping: bool = True


#: The taxes on one thing.
Stack: TypeAlias = tuple[Tax, ...]


class Relief(models.TextChoices):
    """Why a sale bears no tax."""

    EXEMPT = "exempt", _("Exempt customer")
    REVERSE_CHARGE = "reverse_charge", _("Reverse charge")
    EXPORT = "export", _("Export")


@dataclass(frozen=True)
class Taxation:
    """How a sale is taxed."""

    items: Sequence[Stack]
    #: None: as the goods that it carries.
    shipping: Stack | None = None
    #: With one, these taxes are not charged, and come off any price that includes them.
    relief: str = ""


class Portion(NamedTuple):
    """So much before tax, and what each tax on it comes to. Mixed goods' shipping has several."""

    net: Money
    taxes: Stack = ()
    amounts: tuple[Money, ...] = ()

    @property
    def tax(self) -> Money:
        return sum(self.amounts)


Portions: TypeAlias = tuple[Portion, ...]


class Levy(NamedTuple):
    """One tax at one rate, over any number of lines."""

    name: str
    percent: Decimal
    net: Money
    amount: Money

    @property
    def label(self) -> str:
        return self.name or gettext("Tax")


def combined(taxes: Stack) -> Decimal:
    """In percent of the price before tax."""
    return round(sum(_effective(taxes), Decimal(0)), 4) if taxes else Decimal(0)


def unnamed(percent: Decimal) -> Stack:
    return (Tax("", percent),) if percent else ()


def on(amount: Money, taxes: Stack, *, included: bool) -> Portion:
    """Taxes that are added are rounded one by one. Those in a price are rounded as one."""
    if not taxes:
        return Portion(amount)
    rates = _effective(taxes)
    if included:
        tax = money.portion(amount, sum(rates), 100 + sum(rates))
        return Portion(amount - tax, taxes, tuple(money.share(tax, _weights(taxes))))
    return Portion(amount, taxes, tuple(money.portion(amount, rate, 100) for rate in rates))


def fit(portions: Portions, net: Money, tax: Money) -> Portions:
    """Other sums in the same proportions. No part grows unless its sum does."""
    nets = [max(0, each.net) for each in portions]
    amounts = [max(0, amount) for each in portions for amount in each.amounts]
    if not any(amounts):
        amounts = [weight for each in portions for weight in _weights(each.taxes)]
    shares = iter(money.share(tax, amounts))
    nets = money.share(net, nets if any(nets) else [1] * len(nets))
    return tuple(
        Portion(own, each.taxes, tuple(next(shares) for _tax in each.taxes))
        for each, own in zip(portions, nets, strict=True)
    )


def added(portions: Iterable[Portion]) -> Portions:
    """One for each set of taxes."""
    sums: dict[Stack, Portion] = {}
    for each in portions:
        if so_far := sums.get(each.taxes):
            amounts = tuple(a + b for a, b in zip(so_far.amounts, each.amounts, strict=True))
            sums[each.taxes] = Portion(so_far.net + each.net, each.taxes, amounts)
        else:
            sums[each.taxes] = each
    return tuple(sums.values())


def negated(portions: Portions) -> Portions:
    return tuple(Portion(-net, taxes, tuple(-a for a in sums)) for net, taxes, sums in portions)


def levies(portions: Iterable[Portion]) -> list[Levy]:
    """What bears no tax counts as an unnamed one of 0%."""
    sums: dict[tuple[str, Decimal], tuple[Money, Money]] = {}
    for each in portions:
        pairs = zip(each.taxes or [Tax("", Decimal(0))], each.amounts or [0], strict=True)
        for tax, amount in pairs:
            net, so_far = sums.get((tax.name, tax.percent), (0, 0))
            sums[tax.name, tax.percent] = net + each.net, so_far + amount
    rows = (Levy(*key, *amounts) for key, amounts in sums.items())
    return sorted(rows, key=lambda levy: (levy.percent, levy.name))


def charged(portions: Portions) -> list[Levy]:
    """Those that a buyer pays something of."""
    return [levy for levy in levies(portions) if levy.amount]


def stored(portions: Portions, percent: Decimal, total: Money, tax: Money) -> Portions:
    """A row's portions. One from before taxes had names has only its percent."""
    return portions or (Portion(total - tax, unnamed(percent), (tax,) if percent else ()),)


class PortionsField(models.JSONField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(default=tuple, encoder=DjangoJSONEncoder, blank=True, editable=False)

    def deconstruct(self) -> Any:
        name, path, _args, _options = super().deconstruct()
        return name, path, [], {}

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Portions:
        return self.to_python(super().from_db_value(value, expression, connection))

    def to_python(self, value: Any) -> Portions:
        return tuple(
            Portion(net, tuple(Tax(t[0], Decimal(t[1]), *t[2:]) for t in taxes), tuple(amounts))
            for net, taxes, amounts in value or ()
        )


def _effective(taxes: Stack) -> list[Decimal]:
    """A compound tax is charged on all the plain ones, and on the compound ones before it."""
    beneath = sum((tax.percent for tax in taxes if not tax.compound), Decimal(100))
    rates = []
    for tax in taxes:
        rates.append(tax.percent * beneath / 100 if tax.compound else tax.percent)
        beneath += rates[-1] if tax.compound else 0
    return rates


def _weights(taxes: Stack) -> list[int]:
    return [int(rate * 10**8) for rate in _effective(taxes)]
