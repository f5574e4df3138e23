"""The account's forms, and what a customer writes about a product."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from shop.accounts.forms import AddressFields
from shop.storefront.forms.base import EditForm, Form, TextField


class NameForm(EditForm):
    name = forms.CharField(
        label=_("Name"),
        max_length=150,
        required=False,
        widget=forms.TextInput({"autocomplete": "name"}),
    )


class AddressForm(EditForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.address = AddressFields(self)
        self.fields["is_default"] = forms.BooleanField(
            label=_("Deliver here by default"), required=False
        )

    def clean(self) -> None:
        super().clean()
        self.address.clean()


class TokenForm(Form):
    name = forms.CharField(label=_("What is it for?"), max_length=100)
    read_only = forms.BooleanField(
        label=_("Read only: it can look, but not buy or change anything"), required=False
    )


class JoinForm(Form):
    name = forms.CharField(
        label=_("Your name"), max_length=150, widget=forms.TextInput({"autocomplete": "name"})
    )
    password = forms.CharField(
        label=_("Choose a password"),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class DeleteAccountForm(Form):
    sure = forms.BooleanField(label=_("I understand that this cannot be undone"))


class ReviewForm(EditForm):
    rating = forms.TypedChoiceField(
        label=_("Your rating"),
        choices=[(stars, f"{stars} ★") for stars in range(1, 6)],
        coerce=int,
        widget=forms.RadioSelect,
    )
    text = TextField(label=_("Your review"), max_length=2000, required=False)


class QuestionForm(Form):
    text = TextField(label=_("Your question"), max_length=500)
