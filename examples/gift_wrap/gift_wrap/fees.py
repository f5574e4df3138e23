"""The charge. The shop taxes, invoices and refunds it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from shop.core import money
from shop.pricing.fees import Fee, Item

from . import KEY


def price() -> money.Money:
    return money.from_decimal(getattr(settings, "GIFT_WRAP_PRICE", 4))


def gift_wrap(goods: Sequence[Item], metadata: Mapping[str, Any]) -> Iterator[Fee]:
    if metadata.get(KEY, {}).get("wanted"):
        yield Fee(KEY, _("Gift wrap"), price())
