"""A decimal as the person writes it, and as an API takes it."""

import re

from babel import Locale, UnknownLocaleError, numbers
from django.utils import formats, translation

from chat.conf import config

_AMOUNT = re.compile(r"-?\d{1,15}(\.\d{1,9})?")
_WITH_COMMA = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[.\s]\d{3})+|\d+)(?:,\d+)?")
_WITH_POINT = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def shown(plain: str) -> str:
    return plain.replace(".", ",") if _writes_comma() and "," not in plain else plain


def money(plain: str) -> str:
    """With the site's currency, and never rounded. Empty if it is no amount."""
    if not _AMOUNT.fullmatch(plain):
        return ""
    try:
        locale = Locale.parse(translation.to_locale(translation.get_language() or "en"))
    except (UnknownLocaleError, ValueError):
        locale = Locale("en")
    return numbers.format_currency(
        plain, config().currency, locale=locale, decimal_quantization=False
    )


def read(typed: str) -> str:
    """In Spanish, `1.019,99` is `1019.99`. What is not so written is left for the API to judge."""
    text = typed.strip()
    if _writes_comma():
        return re.sub(r"[.\s]", "", text).replace(",", ".") if _WITH_COMMA.fullmatch(text) else text
    return text.replace(",", "") if _WITH_POINT.fullmatch(text) else text


def _writes_comma() -> bool:
    return bool(formats.get_format("DECIMAL_SEPARATOR") == ",")
