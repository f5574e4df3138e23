"""Cells that Shopify's customers and orders have in common."""

from functools import lru_cache

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Model
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.core.serializers import Country
from shop.core.sheets import Row
from shop.jobs import mail

_LONGEST_EMAIL = 254


def email(row: Row) -> str:
    """In lower case. Empty if the cell holds no address that an account could have."""
    address = row["email"].lower()
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return "" if len(address) > _LONGEST_EMAIL or address.endswith(mail.NOWHERE) else address


def code(text: str) -> str:
    """Shopify puts an apostrophe before a postcode or a phone number, for spreadsheets."""
    return text.removeprefix("'")


@lru_cache(maxsize=1000)
def country(text: str) -> str:
    """The code for a code or a name. Empty for one that is not known."""
    try:
        return Country().to_internal_value(text[:100])
    except serializers.ValidationError:
        return ""


def fitted(row: Row, model: type[Model], values: dict[str, str]) -> dict[str, str]:
    """Texts by the model's fields, each cut to its field's length."""
    cut = {
        name: text[: getattr(model._meta.get_field(name), "max_length", None)]
        for name, text in values.items()
    }
    if cut != values:
        row.note("", _("A text is longer than the shop can keep, so its end is left out."))
    return cut
