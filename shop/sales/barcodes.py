"""A variant's barcode: a GTIN, an ISBN, or any code of the shop's own."""

import re

from django.utils.translation import gettext as _

from shop.core.errors import Invalid

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d{1,3}|\d[.,]\d+E\d{1,3}", re.IGNORECASE)


def clean(text: str) -> str:
    """As a scanner reads it. Shopify writes an apostrophe first, to keep spreadsheets off it."""
    code = text.strip().lstrip("'’").strip()
    if _ROUNDED.fullmatch(code):
        message = _("A spreadsheet has rounded this barcode. Format the column as text.")
        raise Invalid("barcode_rounded", message, field="barcode")
    digits = re.fullmatch(r"(\d[\d\s-]*X?)(?:[.,]0+)?", code)
    return re.sub(r"[\s-]", "", digits[1]) if digits else code
