"""Choosing products in the admin, where several may share a name."""

from typing import Any

from django import forms
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.utils.text import slugify

from shop.sales.models import Category, Product


def label(row: Any) -> str:
    """With the handle, which is unique, unless that only repeats the name."""
    if not isinstance(row, Product | Category):
        return str(row)
    handle = row.handle if isinstance(row, Product) else row.slug
    return row.name if handle == slugify(row.name) else f"{row.name} · {handle}"


class Suggestions(AutocompleteJsonView):
    def serialize_result(self, obj: Any, to_field_name: str) -> dict[str, Any]:
        return {**super().serialize_result(obj, to_field_name), "text": label(obj)}


class One(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return label(obj)


class Several(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return label(obj)
