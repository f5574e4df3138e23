"""Money in a column, and amounts, percents and times in a form."""

from datetime import time
from decimal import Decimal
from typing import Any

from babel.numbers import get_decimal_symbol
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext, gettext_lazy

from shop.core import money, numbers


class DecimalInput(forms.DecimalField):
    """Shows and takes a number as the shop's language writes it: 19.99, or 19,99."""

    widget = forms.TextInput

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # A number box goes by the browser's language, and an English one makes 1999 of 19,99.
        self.widget.input_type = "text"
        for name in ("min", "max", "step"):
            self.widget.attrs.pop(name, None)
        # A phone's decimal keypad has no minus sign.
        if self.min_value is not None:
            self.widget.attrs["inputmode"] = "decimal"

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, Decimal):
            return f"{value:f}".replace(".", get_decimal_symbol(money.locale()))
        return value

    def to_python(self, value: Any) -> Any:
        if not isinstance(value, str) or not (value := value.strip()):
            return super().to_python(value)
        try:
            number, sign = numbers.read_typed(value)
        except numbers.Unclear as doubt:
            raise ValidationError(str(doubt), code="unclear") from None
        except ValueError:
            raise ValidationError(self.error_messages["invalid"], code="invalid") from None
        if sign:
            self.check_sign(sign, value)
        return number

    def check_sign(self, sign: str, typed: str) -> None:
        """Refuse what stands beside the number, unless it is this field's unit."""
        raise ValidationError(self.error_messages["invalid"], code="invalid")


class PercentInput(DecimalInput):
    """Takes 19 or 19%."""

    def check_sign(self, sign: str, typed: str) -> None:
        if sign not in ("%", "\N{ARABIC PERCENT SIGN}"):
            raise ValidationError(gettext('"%s" is not a percent. Write it like 19%%.') % typed)


class MoneyInput(DecimalInput):
    """Shows 19.99, takes that or $19.99, and cleans to 1999."""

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
        return super().prepare_value(_as_decimal(value))

    def check_sign(self, sign: str, typed: str) -> None:
        if not numbers.is_own_currency(sign):
            names = {"text": typed, "currency": settings.SHOP_CURRENCY}
            raise ValidationError(gettext('"%(text)s" is not an amount in %(currency)s.') % names)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(_as_decimal(initial), data)

    def clean(self, value: Any) -> money.Money | None:
        amount: Decimal | None = super().clean(value)
        return None if amount is None else money.from_decimal(amount)


def _as_decimal(value: Any) -> Any:
    return money.to_decimal(value) if isinstance(value, int) else value


class StartInput(forms.SplitDateTimeField):
    """A date, and a time that may be left out."""

    usual = time.min
    told = gettext_lazy("With no time, the start of that day. Times are in {zone}.")

    def __init__(self, *, help_text: Any = "", **kwargs: Any) -> None:
        told = format_lazy(self.told, zone=timezone.get_current_timezone_name())
        super().__init__(help_text=format_lazy("{} {}", help_text, told), **kwargs)

    def clean(self, value: Any) -> Any:
        day, hour = value or ("", "")
        return super().clean([day, self.usual] if day and not (hour or "").strip() else value)


class EndInput(StartInput):
    usual = time(23, 59, 59)
    told = gettext_lazy("With no time, the end of that day. Times are in {zone}.")


class MoneyField(models.BigIntegerField):
    """An amount in the currency's smallest unit."""

    def get_prep_value(self, value: Any) -> Any:
        # Django would store 19.99 as 19.
        if isinstance(value, float | Decimal):
            raise TypeError(f"{self.name} takes whole smallest units, not {value!r}.")
        return super().get_prep_value(value)

    def formfield(self, *_: Any, **kwargs: Any) -> forms.Field | None:
        return super().formfield(**{**kwargs, "form_class": MoneyInput, "min_value": 0})
