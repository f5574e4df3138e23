"""An address's fields on a form, as its country has them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django import forms
from django.conf import settings
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django_countries import countries

from shop.accounts import addresses, regions
from shop.accounts.models import Address
from shop.core.models import Shop

AUTOCOMPLETE = {
    "country": "country",
    "name": "name",
    "line1": "address-line1",
    "line2": "address-line2",
    "city": "address-level2",
    "region": "address-level1",
    "postcode": "postal-code",
    "phone": "tel",
    "company": "organization",
    "vat_number": "off",
}
#: The fields that differ from one country to the next.
LOCAL = ("city", "region", "postcode")


class QuickSelect(forms.Widget):
    """Django's own select takes a template for each option, which is most of a page's time."""

    def options(self) -> str:
        raise NotImplementedError

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = format_html('<option value="{}"', value or "")
        options = self.options().replace(chosen, f"{chosen} selected", 1)
        every = flatatt(self.build_attrs(self.attrs, attrs) | {"name": name})
        return format_html("<select{}>{}</select>", every, mark_safe(options))


class CountrySelect(QuickSelect):
    def options(self) -> str:
        return _country_options(get_language())


class RegionSelect(QuickSelect):
    """The region that it starts with keeps its spelling, even if that is on no list."""

    def __init__(self, country: str, typed: str) -> None:
        super().__init__()
        self.country, self.typed = country, typed

    def options(self) -> str:
        found = regions.find(self.country, self.typed)
        choices = [
            (self.typed if each is found else each.written, each.name)
            for each in regions.listed(self.country).values()
        ]
        unlisted = [(self.typed, self.typed)] if self.typed and not found else []
        return _options([("", _("Choose")), *unlisted, *choices])

    def use_required_attribute(self, initial: Any) -> bool:
        return False


class LocalInput(forms.TextInput):
    def use_required_attribute(self, initial: Any) -> bool:
        """With no script, the browser would insist on it after another country was chosen."""
        return False


class CountryField(forms.CharField):
    widget = CountrySelect

    def validate(self, value: str) -> None:
        super().validate(value)
        if value not in countries.countries:
            raise forms.ValidationError(_("Choose a country"))


def home_country() -> str:
    region = settings.LANGUAGE_CODE.partition("-")[2]
    return str(Shop.current().country or countries.alpha2(region))


def postal_fields(country: str = "", region: str = "") -> dict[str, forms.Field]:
    """In the order in which they are asked. With no country, they suit any."""
    fields = forms.fields_for_model(
        Address, Address.FIELDS, widgets=dict.fromkeys(LOCAL, LocalInput)
    )
    fields["country"] = CountryField(label=_("Country"))
    order: tuple[str, ...] = LOCAL
    if country in countries.countries:
        layout = addresses.layout(country)
        order = tuple(dict.fromkeys([*layout.used, *LOCAL]))
        for name in LOCAL:
            fields[name].required = name in layout.required
            fields[name].label = layout.labels[name] if name in layout.used else fields[name].label
        if "region" in layout.used and regions.listed(country):
            fields["region"].widget = RegionSelect(country, region)
        shortest = min(map(len, layout.examples), default=0)
        fields["postcode"].widget.attrs["data-length"] = shortest
    for name, field in fields.items():
        field.widget.attrs["autocomplete"] = AUTOCOMPLETE[name]
    names = ("country", "name", "line1", "line2", *order, "phone", *Address.BUSINESS)
    return {name: fields[name] for name in names}


class AddressFields:
    """Adds an address to a form, for the country that the form was sent with or starts with."""

    def __init__(self, form: forms.BaseForm, prefix: str = "", likely_country: str = "") -> None:
        self.form, self.prefix = form, prefix
        first = form.initial.get(f"{prefix}country") or likely_country or home_country()
        form.initial[f"{prefix}country"] = first
        self.country = self._value("country") or str(first)
        self._forget_old_region()
        self.fields = postal_fields(self.country, self._value("region"))
        drawn_for = forms.CharField(required=False, widget=forms.HiddenInput, initial=self.country)
        self.fields["drawn_for"] = drawn_for
        for name, field in self.fields.items():
            if prefix and AUTOCOMPLETE.get(name, "off") != "off":
                field.widget.attrs["autocomplete"] = f"billing {AUTOCOMPLETE[name]}"
            form.fields[prefix + name] = field

    @property
    def names(self) -> set[str]:
        return {self.prefix + name for name in self.fields}

    @property
    def main(self) -> list[forms.BoundField]:
        """One that the country does not use is left out, unless it has a value or a fault."""
        is_known = self.country in countries.countries
        unused = set(LOCAL) - set(addresses.layout(self.country).used if is_known else LOCAL)
        return [
            self[name]
            for name in self.fields
            if name not in Address.BUSINESS and (name not in unused or self._is_in_play(name))
        ]

    @property
    def business(self) -> list[forms.BoundField]:
        return [self[name] for name in Address.BUSINESS]

    @property
    def is_business(self) -> bool:
        return any(map(self._is_in_play, Address.BUSINESS))

    def __getitem__(self, name: str) -> forms.BoundField:
        return self.form[self.prefix + name]

    def clean(self) -> None:
        """Call it from the form's own `clean`."""
        form = self.form
        form.cleaned_data.pop(f"{self.prefix}drawn_for", None)
        try:
            tidy: Mapping[str, str] = addresses.checked(self.values())
        except addresses.BadAddress as refusal:
            for name, fault in refusal.faults.items():
                if not form.has_error(self.prefix + name):
                    form.add_error(self.prefix + name, fault)
        else:
            kept = (name for name in tidy if self.prefix + name in form.cleaned_data)
            form.cleaned_data.update({self.prefix + name: tidy[name] for name in kept})

    def values(self) -> dict[str, str]:
        return {name: self.form.cleaned_data.get(self.prefix + name, "") for name in Address.FIELDS}

    def _value(self, name: str) -> str:
        given = self.form.data if self.form.is_bound else self.form.initial
        return str(given.get(self.prefix + name) or "")

    def _is_in_play(self, name: str) -> bool:
        return bool(self._value(name) or self[name].errors)

    def _forget_old_region(self) -> None:
        """Oregon does not come along to Germany."""
        before, region = self._value("drawn_for"), self._value("region")
        if not self.form.is_bound or before == self.country:
            return
        data = self.form.data = self.form.data.copy()  # type: ignore[attr-defined]
        data[f"{self.prefix}drawn_for"] = self.country
        was_listed = before in countries.countries and regions.region_code(before, region)
        is_known = self.country in countries.countries
        if was_listed and is_known and not regions.region_code(self.country, region):
            data[f"{self.prefix}region"] = ""


def _options(choices: list[tuple[str, Any]]) -> str:
    return format_html_join("", '<option value="{}">{}</option>', choices)


@cache
def _country_options(language: str) -> str:
    return _options([("", _("Choose a country")), *countries])
