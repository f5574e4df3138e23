"""Plain texts, lists and mappings."""

from collections.abc import Mapping, Sequence
from typing import Any

from shop.storefront.tags import register


@register.filter
def updated_with(record: Mapping[str, Any] | None, given: Mapping[str, Any]) -> dict[str, Any]:
    return {**(record or {}), **given}


@register.filter
def words(text: str) -> list[str]:
    return text.split()


@register.filter
def having(rows: Sequence[Mapping[str, Any]], key: str) -> list[Mapping[str, Any]]:
    return [row for row in rows if row.get(key)]


@register.filter
def lacking(rows: Sequence[Mapping[str, Any]], key: str) -> list[Mapping[str, Any]]:
    return [row for row in rows if not row.get(key)]


@register.filter
def same(one: object, other: object) -> bool:
    """An id is a number in an answer, and text in a form."""
    return str(one) == str(other)
