"""Money in a column and in a form."""

from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.db import models

from shop.core import money


class MoneyInput(forms.DecimalField):
    """Shows and takes 19.99, and cleans to 1999."""

    def __init__(self, *, min_value: int | None = 0, **kwargs: Any) -> None:
        kwargs.pop("max_value", None)
        kwargs["help_text"] = kwargs.get("help_text") or settings.SHOP_CURRENCY
        super().__init__(
            min_value=min_value,
            max_digits=money.MAX_DIGITS,
            decimal_places=money.precision(),
            **kwargs,
        )

    def prepare_value(self, value: Any) -> Any:
        return money.to_decimal(value) if isinstance(value, int) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> money.Money | None:
        amount: Decimal | None = super().clean(value)
        return None if amount is None else money.from_decimal(amount)


class MoneyField(models.BigIntegerField):
    """An amount in the currency's smallest unit."""

    def get_prep_value(self, value: Any) -> Any:
        # Django would store 19.99 as 19.
        if isinstance(value, float | Decimal):
            raise TypeError(f"{self.name} takes whole smallest units, not {value!r}.")
        return super().get_prep_value(value)

    def formfield(self, *_: Any, **kwargs: Any) -> forms.Field | None:
        return super().formfield(**{**kwargs, "form_class": MoneyInput, "min_value": 0})
