"""What a file says for search engines and Google Shopping. None of it is worth refusing a file."""

import re
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from shop.sales.importing.rows import Row
from shop.sales.models import Product, Variant

#: The columns that may hold each field, the first filled one counting.
_COLUMNS = {
    "seo_title": ["seo_title", "yoast_title", "rank_math_title"],
    "seo_description": ["seo_description", "yoast_description", "rank_math_description"],
    **{name: [name] for name in ("google_category", "condition", "gender", "age_group")},
}
_CHOICES = {
    "condition": Product.Condition.values,
    "gender": Product.Gender.values,
    "age_group": Product.AgeGroup.values,
}
_SPELLINGS = {
    **dict.fromkeys(["men", "mens"], "male"),
    **dict.fromkeys(["women", "womens"], "female"),
    **dict.fromkeys(["kid", "children"], "kids"),
    "adults": "adult",
}
#: Yoast writes %%title%% and Rank Math %title%.
_VARIABLE = re.compile(r"%%?([a-z_]{3,})(?:\([^)%]*\))?%%?")
_MARKS = " -–—|·•"


def product_fields(rows: Sequence[Row]) -> dict[str, Any]:
    """The product's own row comes first, and only it clears a value by leaving it blank."""
    head, fields = rows[0], {}
    for name, keys in _COLUMNS.items():
        filled = ((row, key) for key in keys if key in head.columns for row in rows if row[key])
        if found := next(filled, None):
            if (value := _read(*found, name, head)) is not None:
                fields[name] = value
        elif head.replace and head["name"] and any(map(head.states, keys)):
            fields[name] = ""
    return fields


def part_number(row: Row) -> str:
    return _cut(row, "mpn", _text(row, "mpn"), Variant, "mpn")


def _read(row: Row, key: str, name: str, head: Row) -> str | None:
    if name in _CHOICES:
        return _choice(row, name)
    text: str | None = _text(row, key)
    if text and key != name:
        text = _expanded(text, head.line("name"))
    if text is None:
        row.note(key, _("It is left out, as it has a variable that only WordPress can fill in."))
    return text and _cut(row, key, text, Product, name)


def _text(row: Row, key: str) -> str:
    return row.fit(key, row[key], len(row[key]))


def _cut(row: Row, key: str, text: str, model: Any, name: str) -> str:
    limit = model._meta.get_field(name).max_length
    if len(text) > limit:
        row.note(key, _("It is cut to %d characters.") % limit)
    return text[:limit].rstrip()


def _choice(row: Row, name: str) -> str | None:
    """Shopify may explain a value, as in "Adult (13+ years old)"."""
    word = re.sub(r"\(.*|\W", "", row[name].casefold())
    if (word := _SPELLINGS.get(word, word)) in _CHOICES[name]:
        return word
    row.note(name, _("It is left out. Google knows only: %s.") % ", ".join(_CHOICES[name]))
    return None


def _expanded(text: str, product: str) -> str | None:
    """The page adds the shop's name itself."""
    values = {"title": product or None, "sep": "-", "sitename": "", "page": ""}
    if any(values.get(name) is None for name in _VARIABLE.findall(text)):
        return None
    filled = " ".join(_VARIABLE.sub(lambda found: values[found[1]] or "", text).split())
    if filled != text:
        filled = filled.strip(_MARKS)
    return "" if filled == product else filled
