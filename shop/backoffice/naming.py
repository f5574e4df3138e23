"""The names that Django makes up for apps, models and fields, marked for translation.

Marking them here covers a new field with no `verbose_name` to repeat its name, and no migration.
"""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.utils import translation

CONTEXT = "name"


def mark() -> None:
    for owner, attribute, name in list(unmarked()):
        setattr(owner, attribute, translation.pgettext_lazy(CONTEXT, name))


def unmarked() -> Iterator[tuple[Any, str, str]]:
    """Each name of the shop's models that its author left to Django: whose, which, and its text."""
    for meta in (
        model._meta for model in apps.get_models() if model.__module__.startswith("shop.")
    ):
        if "verbose_name" not in meta.original_attrs:
            yield meta, "verbose_name", meta.verbose_name_raw
        if "verbose_name_plural" not in meta.original_attrs:
            yield meta, "verbose_name_plural", f"{meta.verbose_name_raw}s"
        if not hasattr(type(meta.app_config), "verbose_name"):
            yield meta.app_config, "verbose_name", meta.app_label.title()
        for field in (*meta.fields, *meta.many_to_many):
            if "verbose_name" not in field.deconstruct()[3]:
                yield field, "verbose_name", field.name.replace("_", " ")
