"""Serializer fields. Their schemas are short, since a model is sent them with every request."""

from contextlib import suppress
from typing import Any

import pycountry
from django.utils.translation import gettext_lazy as _
from django_countries import countries
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.core import money, numbers


@extend_schema_field({"type": "string", "format": "decimal"})
class Money(serializers.Field):
    """A decimal string outside, and whole smallest units inside."""

    def __init__(self, *, signed: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.signed = signed

    def to_internal_value(self, data: Any) -> money.Money:
        decimal = serializers.DecimalField(None, None, min_value=None if self.signed else 0)
        # Only a currency sign shows that a person wrote it. A program's 1.500 is one and a half.
        with suppress(ValueError):
            number, sign = numbers.read_typed(str(data))
            if sign and numbers.is_own_currency(sign):
                data = number
        try:
            return money.from_decimal(decimal.run_validation(data))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None

    def to_representation(self, value: money.Money) -> str:
        return str(money.to_decimal(value))


class Id(serializers.IntegerField):
    """The id of a row."""

    def to_internal_value(self, data: Any) -> int:
        value = super().to_internal_value(data)
        if not 0 < value < 2**63:
            raise serializers.ValidationError(_("That is not an id."))
        return value


class Country(serializers.CharField):
    """An ISO 3166 code. A country's name is taken too."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"help_text": "Two-letter code, such as US.", **kwargs})

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        with suppress(LookupError):
            if code := countries.alpha2(pycountry.countries.lookup(text).alpha_2):
                return str(code)
        if code := countries.by_name(text):
            return str(code)
        raise serializers.ValidationError(_("Give a two-letter country code, such as US."))
