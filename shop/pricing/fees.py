"""Charges for something other than goods, which the functions in `SHOP_FEES` put on a cart."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils.functional import Promise
from django.utils.module_loading import import_string

from shop.core.money import Money
from shop.pricing.lines import Item, require_amount, require_name
from shop.sales.models import STANDARD_TAX_CLASS

__all__ = ["Fee", "Item"]


@dataclass(frozen=True)
class Fee:
    #: By which programs know it, whatever its name.
    code: str
    name: str | Promise
    #: With tax if the shop's prices include it.
    unit_price: Money
    quantity: int = 1
    tax_class: str = STANDARD_TAX_CLASS

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[-\w]{1,50}", self.code, re.ASCII):
            raise ValueError(f"A fee's code is a slug of up to 50 characters, not {self.code!r}.")
        if type(self.quantity) is not int or not 0 < self.quantity <= 1_000_000:
            raise ValueError(f"A fee's quantity is from 1 to 1,000,000, not {self.quantity!r}.")
        require_amount(self.unit_price)


def fees_on(goods: Sequence[Item], metadata: Mapping[str, Any]) -> list[Item]:
    """A cart with nothing to ship has none."""
    goods = [item for item in goods if item.ships]
    sources = map(import_string, settings.SHOP_FEES if goods else ())
    fees = [_item(fee) for source in sources for fee in source(tuple(goods), metadata)]
    if len({item.fee for item in fees}) < len(fees):
        raise ValueError(f"Give each of a cart's fees its own code: {[each.fee for each in fees]}")
    return fees


def _item(fee: Fee) -> Item:
    require_name(fee.name)
    name, price = str(fee.name), fee.unit_price
    return Item(None, None, name, price, fee.quantity, tax_class=fee.tax_class, fee=fee.code)
