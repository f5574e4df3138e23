"""A variant's barcode: a GTIN, an ISBN, or any code of the shop's own."""

import re

from django.utils.translation import gettext as _

from shop.core.errors import Invalid

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d{1,3}|\d[.,]\d+E\d{1,3}", re.IGNORECASE)
_GTIN = re.compile(r"[0-9]{8}|[0-9]{12,14}")
#: The prefixes that GS1 keeps for use inside one shop, and for coupons.
_LOCAL = re.compile(r"0[245]|2|9[89]")


def clean(text: str) -> str:
    """As a scanner reads it. Shopify writes an apostrophe first, to keep spreadsheets off it."""
    code = text.strip().lstrip("'’").strip()
    if _ROUNDED.fullmatch(code):
        message = _("A spreadsheet has rounded this barcode. Format the column as text.")
        raise Invalid("barcode_rounded", message, field="barcode")
    digits = re.fullmatch(r"(\d[\d\s-]*X?)(?:[.,]0+)?", code)
    return re.sub(r"[\s-]", "", digits[1]) if digits else code


def gtin(code: str) -> str:
    """As a worldwide trade item number, with an old ISBN converted. Empty if it is not one."""
    if re.fullmatch(r"[0-9]{9}[0-9X]", code):
        figures = (10 if each == "X" else int(each) for each in reversed(code))
        if sum(place * each for place, each in enumerate(figures, 1)) % 11 == 0:
            return f"978{code[:9]}{_check_digit(f'978{code[:9]}')}"
    if not (_GTIN.fullmatch(code) and code[-1] == _check_digit(code[:-1]) and int(code)):
        return ""
    is_local = code[0] in "02" if len(code) == 8 else _LOCAL.match(code.zfill(13)[-13:])
    return "" if is_local else code


def _check_digit(digits: str) -> str:
    weighted = (int(each) * (1 if at % 2 else 3) for at, each in enumerate(reversed(digits)))
    return str(-sum(weighted) % 10)
