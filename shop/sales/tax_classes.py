"""Keeping the list of tax classes."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.utils.text import slugify
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.sales.models import TaxClass


def new_name(text: str) -> str:
    """What a new class would be called: "Children's clothes" becomes childrens-clothes."""
    if not (name := slugify(text)):
        raise Invalid("bad_tax_class", _("Use the letters A to Z, or digits."), field="name")
    with suppress(ValidationError):
        message = _("The shop has that class already, as “%s”.") % TaxClass.resolve(name)
        raise Invalid("tax_class_taken", message, field="name")
    return name


def add(text: str) -> TaxClass:
    return TaxClass.objects.get_or_create(name=new_name(text))[0]
