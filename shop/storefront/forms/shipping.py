from django import forms
from django.utils.translation import gettext_lazy as _

from shop.accounts.forms import CountryField
from shop.storefront.forms.base import Form


class PlaceForm(Form):
    country = CountryField(label=_("Country"))
    region = forms.CharField(label=_("State or region"), max_length=100, required=False)
    postcode = forms.CharField(label=_("Postcode"), max_length=20, required=False)

    @property
    def place(self) -> list[str]:
        return [self.cleaned_data[name] if self.is_bound else "" for name in self.fields]
