"""How forms are drawn, and the fields that several of them have."""

import json
from typing import TYPE_CHECKING, Any, TypeAlias

from django import forms
from django.utils.translation import gettext_lazy as _

from shop.core.errors import ShopError
from shop.storefront.unsent import Unsent

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

#: Text, translated now or when it is shown.
Words: TypeAlias = "StrOrPromise"


class Form(forms.Form):
    refusal: ShopError | None = None
    #: The page offered each choice, so one that is not valid has gone since.
    choice_gone: Words = _("That choice is no longer on offer. Choose another.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_unsent = isinstance(self.data, Unsent)

    def unasked(self) -> set[str]:
        """The fields that the page hides, given the choices made. What they hold is ignored."""
        return set()

    def full_clean(self) -> None:
        for field in self.fields.values():
            field.error_messages = field.error_messages | {"invalid_choice": self.choice_gone}
        super().full_clean()
        for name in self.unasked() if self.is_bound else ():
            self.errors.pop(name, None)
            self.cleaned_data.pop(name, None)

    def refuse(self, error: ShopError) -> None:
        """Show a refusal at the field that it is about, or else at the top. The values stay."""
        values, name = self.cleaned_data.copy(), self.field_for(error)
        if self.refusal:
            self.full_clean()
        self.refusal = error
        self.add_error(name if name in self.fields.keys() - self.unasked() else None, error.message)
        self.cleaned_data = values

    def field_for(self, error: ShopError) -> str | None:
        return error.field

    @property
    def is_filled_in(self) -> bool:
        """Whether it was sent with sound values, even if the shop then refused them."""
        return self.refusal is not None or self.is_valid()


class EditForm(Form):
    """Edits what is stored, which is its `initial`. Another tab may have saved meanwhile: a field
    that was left alone keeps the newer value, and one that both changed is asked about."""

    @property
    def shown_name(self) -> str:
        return self.add_prefix("shown")

    @property
    def shown_values(self) -> str:
        return json.dumps({name: _text(self.initial.get(name)) for name in self.fields})

    def clean(self) -> None:
        try:
            shown = dict(json.loads(self.data.get(self.shown_name, "")))
        except (TypeError, ValueError, RecursionError):
            return
        self.data = dict(self.data.items())
        for name in shown.keys() & self.initial.keys() & self.cleaned_data.keys():
            stored, entered = self.initial[name], _text(self.cleaned_data[name])
            if _text(stored) in (shown[name], entered):
                continue
            if entered == shown[name]:
                self.cleaned_data[name] = self.data[self.add_prefix(name)] = stored
            else:
                words = _("This was changed to “%s” elsewhere. Send yours again to replace it.")
                self.add_error(name, words % _text(stored))


def _text(value: object) -> str:
    return "" if value is None else str(value)


class IdField(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=2**63 - 1, **kwargs)


class TextField(forms.CharField):
    """A few lines of the shopper's own words."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 3}), **kwargs)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # With `maxlength`, a browser cuts off pasted text without a word.
        return {}

    def to_python(self, value: Any) -> str | None:
        # A browser counts a line break as one character, and sends two.
        return super().to_python(value and value.replace("\r\n", "\n"))


def email_field(**kwargs: Any) -> forms.EmailField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.EmailField(label=_("Email"), max_length=254, widget=widget, **kwargs)
