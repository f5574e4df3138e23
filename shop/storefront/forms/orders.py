"""Finding an order again."""

from django import forms
from django.utils.translation import gettext_lazy as _

from shop.orders import access
from shop.storefront.forms.base import Form, email_field


class FindOrderForm(Form):
    number = forms.CharField(
        label=_("Order number"), widget=forms.TextInput({"inputmode": "numeric"})
    )
    email = email_field()

    def clean_number(self) -> int:
        try:
            return access.read_number(self.cleaned_data["number"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
