"""The classes by which products are taxed. Products and tax rates name theirs as text."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

STANDARD_TAX_CLASS = "standard"
UNTAXED_CLASS = "exempt"
#: Every shop has these, since shipping and imports rely on them.
BUILT_IN_TAX_CLASSES = (STANDARD_TAX_CLASS, UNTAXED_CLASS)


class TaxClass(models.Model):
    name = models.SlugField(unique=True, help_text=_("Such as “books”."))

    class Meta:
        ordering = ["name"]
        verbose_name_plural = _("tax classes")
        # Whoever keeps the tax rates keeps their classes.
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def names(cls) -> list[str]:
        listed = cls.objects.values_list("name", flat=True)
        return list(dict.fromkeys([*BUILT_IN_TAX_CLASSES, *listed]))

    @classmethod
    def resolve(cls, text: str, names: Sequence[str] = ()) -> str:
        """The listed class that `text` means. `names` spares the query."""
        names = names or cls.names()
        # WooCommerce's classes end in "rate", as in "Reduced rate".
        for key in (str, slugify, lambda name: slugify(name).removesuffix("-rate")):
            if found := next((name for name in names if key(name) == key(text)), None):
                return found
        raise ValidationError(
            gettext(
                "“%(text)s” is not a tax class. Choose one of %(names)s, or first add it under "
                "Tax classes."
            )
            % {"text": text[:50], "names": ", ".join(names)},
            code="unknown_tax_class",
        )


class TaxClassInput(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return TaxClass.resolve(value) if value else ""


class TaxClassField(models.SlugField):
    """The name of a listed class."""

    def clean(self, value: Any, model_instance: Any) -> Any:
        return super().clean(TaxClass.resolve(value), model_instance)

    def formfield(self, *_args: Any, **_kwargs: Any) -> forms.Field:
        return TaxClassInput(
            label=_("Tax class"),
            choices=lambda: [(name, name) for name in TaxClass.names()],
            initial=self.get_default(),
            widget=UnfoldAdminSelectWidget,
            help_text=_("A class is taxed only where it has a tax rate."),
        )
