"""Addresses, terms and ways to pay."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django_countries import countries

from shop.accounts import addresses
from shop.accounts.forms import home_country, postal_fields
from shop.accounts.models import Address, User
from shop.content.models import Policy
from shop.deposits import services as deposits
from shop.payments import sources
from shop.payments.gateways import Gateway
from shop.payments.models import SavedMethod
from shop.storefront import layout
from shop.storefront.tags import register

register.filter("address_fault", addresses.fault_of)


@register.filter
def postal_lines(address: Mapping[str, str]) -> list[str]:
    return Address(**{field: address.get(field, "") for field in Address.FIELDS}).postal_lines()


@register.simple_tag
def tax_terms() -> dict[str, Any]:
    """What can be said of tax before there is an address."""
    shop = layout.current().shop
    added_in = [countries.name(code) for code in shop.tax_added_in]
    return {"included": shop.prices_include_tax and not shop.charges_no_tax, "added_in": added_in}


@register.simple_tag
def terms_of_sale() -> Policy | None:
    return layout.current().terms


@register.simple_tag
def public_gateways() -> dict[str, Gateway]:
    """The ways to pay that need no account, by their value of `payment`."""
    return {sources.choice_of(gateway): gateway for gateway in sources.offered(None)}


@register.simple_tag
def saved_methods(user: User | None) -> list[SavedMethod]:
    return sources.usable_methods(user)


@register.simple_tag
def address_form(
    initial: Mapping[str, str] | None, refusal: Any = None, bare: bool = False
) -> dict[str, Any]:
    """The fields of a card's `new_address` argument, each with its fault. They suit any country.

    `bare` is for an operation whose own arguments are the address.
    """
    given = {"country": home_country(), **(initial or {})}
    faults = {each["attr"]: each["detail"] for each in refusal["errors"]} if refusal else {}
    form = forms.Form(auto_id=False)
    for name, field in postal_fields().items():
        form.fields[name if bare else f"new_address.{name}"] = field
        field.initial = given.get(name)
    rows = [(each, faults.get(each.name)) for each in form]
    main, business = rows[: -len(Address.BUSINESS)], rows[-len(Address.BUSINESS) :]
    return {
        "main": main,
        "business": business,
        "is_business": any(map(given.get, Address.BUSINESS)),
    }


@register.filter
def has_deposit(user: User | None) -> bool:
    return bool(user and deposits.balance(user))
