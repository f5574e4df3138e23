"""Asking the shop's policies what holds for a sale, and checking what they answer."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypeVar

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shop.core import callouts
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.pricing import readiness
from shop.pricing.delivery import MAX_DAYS, Pickup
from shop.pricing.lines import Rate, require_amount, require_name
from shop.pricing.policies import AsTheGoods, Percent, Place, Sale, TaxRates
from shop.pricing.tables import ShippingTable, TaxTable
from shop.pricing.tax import parts, rules
from shop.pricing.tax.parts import Stack, Tax, Taxation

logger = logging.getLogger(__name__)
Answer = TypeVar("Answer")


class Unavailable(ShopError):
    """A policy failed, took too long, or answered nonsense."""


@dataclass(frozen=True)
class Destination:
    rates: Sequence[Rate]
    taxes: Taxation
    includes_tax: bool = False
    #: The terms of trade that it was worked out by, which an order then need not read again.
    shop: Shop | None = None


def destination(sale: Sale, shipping_method: int | None = None) -> Destination:
    """What is collected is taxed where that happens."""
    rates, shop = shipping_rates(sale), Shop.current()
    if pickup := next((each.pickup for each in rates if each.id == shipping_method), None):
        sale = replace(sale, to=Place.of(pickup))
    return Destination(rates, taxation(sale, shop), shop.includes_tax_in(sale.to.country), shop)


def taxation(sale: Sale, shop: Shop) -> Taxation:
    """A gift card bears no tax: what it buys does. So no policy is asked about one."""
    if not any(item.gift_card for item in sale.items):
        return _taxation(sale, shop)
    others = tuple(item for item in sale.items if not item.gift_card)
    taxes = _taxation(replace(sale, items=others), shop) if others else Taxation([])
    stacks = iter(taxes.items)
    return replace(taxes, items=[() if item.gift_card else next(stacks) for item in sale.items])


def _taxation(sale: Sale, shop: Shop) -> Taxation:
    sorry = _("We can’t work out the tax just now. Please try again in a moment.")
    rates = _ask(settings.SHOP_TAX, sale, _sound_taxes, Unavailable("tax_unavailable", sorry))
    shipping = None if isinstance(rates.shipping, AsTheGoods) else _stack(rates.shipping)
    return rules.relieved(sale, Taxation([*map(_stack, rates.items)], shipping), shop)


def shipping_rates(sale: Sale) -> Sequence[Rate]:
    goods = replace(sale, items=tuple(item for item in sale.items if item.ships))
    if not goods.items and any(item.gift_card for item in sale.items):
        return [Rate(None, _("By email"), 0)]
    sorry = _("We can’t get shipping prices just now. Please try again in a moment.")
    refusal = Unavailable("shipping_unavailable", sorry)
    if rates := _ask(settings.SHOP_SHIPPING, goods, _sound_rates, refusal):
        return rates
    if not readiness.ships():
        raise ShopError("no_shipping", _("We can’t take orders yet: shipping is not set up."))
    raise _not_delivered()


def delivery_rates(sale: Sale) -> Sequence[Rate]:
    """Without pick-up, which only the buyer can choose."""
    if rates := [each for each in shipping_rates(sale) if not each.pickup]:
        return rates
    raise _not_delivered()


def _not_delivered() -> ShopError:
    sorry = _("We can’t deliver this order there. Try another address.")
    return ShopError("no_shipping", sorry, field="address")


def _ask(path: str, sale: Sale, check: Callable[[Any, Sale], Answer], sorry: ShopError) -> Answer:
    policy = import_string(path)
    if policy in (TaxTable, ShippingTable):
        # These call nobody, and are read in the transaction with the shop's other rows.
        answer: Answer = policy().rates(sale)
        return answer
    try:
        return check(callouts.ask(_rates, policy, sale), sale)
    except (ShopError, callouts.Unanswered):
        raise
    except Exception:
        logger.exception("%s gave no answer that can be used", path)
        raise sorry from None


def _rates(policy: Any, sale: Sale) -> object:
    return policy().rates(sale)


def _sound_taxes(answer: TaxRates, sale: Sale) -> TaxRates:
    if len(answer.items) != len(sale.items):
        raise ValueError(f"Give a tax rate for each of the {len(sale.items)} items: {answer!r}")
    shipping = [] if isinstance(answer.shipping, AsTheGoods) else [answer.shipping]
    for taxes in map(_stack, [*answer.items, *shipping]):
        _percent(parts.combined(taxes))
        for tax in taxes:
            require_name(tax.name or "Tax")
    return answer


def _stack(rate: Decimal | Sequence[Tax]) -> Stack:
    if isinstance(rate, Percent):
        return rate.taxes
    if isinstance(rate, list | tuple):
        return tuple(
            tax._replace(name=str(tax.name), percent=_percent(tax.percent)) for tax in rate
        )
    return parts.unnamed(_percent(rate))


def _percent(rate: Any) -> Decimal:
    if not (isinstance(rate, Decimal) or type(rate) is int) or not 0 <= rate <= 100:
        raise ValueError(f"A tax rate is a Decimal from 0 to 100, not {rate!r}.")
    # As an order stores it.
    return round(Decimal(rate), 4)


def _sound_rates(answer: Sequence[Rate], _sale: Sale) -> Sequence[Rate]:
    if len(answer) != len({rate.id for rate in answer}):
        raise ValueError(f"Give each shipping rate its own id: {answer!r}")
    for rate in answer:
        if not (type(rate.id) is int and 0 < rate.id < 2**53):
            raise ValueError(f"A shipping rate's id is a whole number above 0, not {rate.id!r}.")
        require_name(rate.name)
        require_amount(rate.price)
        if rate.free_above is not None:
            require_amount(rate.free_above)
        if rate.days is not None:
            fewest, most = rate.days
            if not (type(fewest) is type(most) is int and 0 <= fewest <= most <= MAX_DAYS):
                raise ValueError(f"Days are the fewest and the most, as (3, 5), not {rate.days!r}.")
        if not isinstance(rate.pickup, Pickup | None):
            raise ValueError(f"A place to collect from is a Pickup, not {rate.pickup!r}.")
    return [replace(rate, name=str(rate.name)) for rate in answer]
