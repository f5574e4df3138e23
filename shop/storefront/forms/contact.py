from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from shop.content import contact
from shop.storefront.forms.base import Form, TextField, email_field


class ContactForm(Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=100,
        required=False,
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    email = email_field()
    message = TextField(label=_("Message"), max_length=contact.MAX_CHARACTERS)
    #: No person sees it, and a program that sends spam fills in every box.
    subject = forms.CharField(label=_("Leave this empty"), required=False)

    def __init__(self, data: Any, *, is_guest: bool) -> None:
        super().__init__(data)
        self.fields["message"].widget.attrs["rows"] = 7
        if not is_guest:
            del self.fields["name"], self.fields["email"]

    def clean(self) -> None:
        if self.cleaned_data.get("subject"):
            # Said aloud, in case a person's browser did it. The box comes back empty.
            self.data = {**dict(self.data.items()), "subject": ""}
            raise forms.ValidationError(_("That did not go through. Please send it again."))
