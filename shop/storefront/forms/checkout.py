"""The checkout's form, and those that apps add to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.module_loading import import_string
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from shop.accounts import marketing
from shop.accounts.forms import AddressFields
from shop.accounts.models import Address, User
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.errors import ShopError
from shop.core.fields import MoneyInput
from shop.core.metadata import updated
from shop.core.site_url import absolute_url
from shop.giftcards.models import MAX_MESSAGE
from shop.orders.checkout import Choices
from shop.payments.gateways import Kind
from shop.pricing.lines import Rate
from shop.representations.shipping import describe_rate
from shop.storefront.forms.base import EditForm, Form, IdField, TextField, Words, email_field
from shop.storefront.forms.paying import NEW, WhereToForm

#: Longer than any field allows.
MAX_DRAFTED = 500


class CheckoutPart(Form):
    """One of the forms that the checkout's page sends together."""

    def excuse_blanks(self) -> list[str]:
        """Takes back the faults of fields that have not been reached yet. Gives their labels."""
        blank = [each for each in self if self.has_error(each.name, "required")]
        for each in blank:
            del self.errors[each.name]
        return [capfirst(str(each.label)) for each in blank]

    def faults(self) -> list[str]:
        """Each fault, in words that make sense away from its field."""
        refusal = [self.refusal.message] if self.refusal else []
        return refusal + [
            f"{capfirst(each.label)}: {fault}"
            for each in self
            for fault in each.errors
            if fault not in refusal
        ]


class CheckoutSection(CheckoutPart, EditForm):
    """An app's fields on the checkout, named in `SHOP_CHECKOUT_FORMS`.

    Its values are kept in the cart's metadata under its `prefix`, unless all are empty.
    """

    prefix: str
    title: Words = ""

    def __init__(self, data: Mapping[str, Any] | None, metadata: Mapping[str, Any]) -> None:
        super().__init__(data)
        self.kept = metadata.get(self.prefix)
        blank = {name: field.to_python(field.initial) for name, field in self.fields.items()}
        self.initial = blank | (self.kept or {})

    @classmethod
    def installed(cls, data: Mapping[str, Any] | None, shopper: Shopper) -> list["CheckoutSection"]:
        kinds = [import_string(path) for path in settings.SHOP_CHECKOUT_FORMS]
        metadata = carts.metadata(shopper) if kinds else {}
        return [kind(data, metadata) for kind in kinds]

    @classmethod
    def require(cls, metadata: Mapping[str, Any]) -> None:
        """Hold an order that does not come through the page to the same rules."""
        kept = metadata.get(cls.prefix) or {}
        section = cls({f"{cls.prefix}-{name}": value for name, value in kept.items()}, metadata)
        if not section.is_valid():
            advice = _("Finish this order on the checkout page: %s")
            page = absolute_url(reverse("checkout"))
            said = [*section.non_field_errors(), *section.faults(), advice % page]
            raise ShopError("checkout_incomplete", " ".join(map(str, said)))

    def save(self, shopper: Shopper) -> bool:
        """Says whether that changed anything."""
        if not self.is_valid():
            return False
        # A number is an answer even if it is 0, which a box that is not ticked is not.
        given = (each or (each == 0 and each is not False) for each in self.cleaned_data.values())
        values = self.cleaned_data if any(given) else None
        if updated({}, {self.prefix: values}).get(self.prefix) == self.kept:
            return False
        carts.keep_choice(shopper, self.prefix, values)
        self.initial.update(self.cleaned_data)
        return True


class CheckoutForm(CheckoutPart, WhereToForm):
    #: Its choices come from the quote, which needs the rest of the form first.
    shipping_method = IdField(label=_("Shipping method"), required=False, widget=forms.RadioSelect)
    #: Shown only if the cart has gift cards.
    gift_email = forms.EmailField(label=_("Their email"), max_length=254, required=False)
    gift_name = forms.CharField(label=_("Their name"), max_length=100, required=False)
    gift_message = TextField(label=_("Your message"), max_length=MAX_MESSAGE, required=False)
    gift_email.widget.attrs["autocomplete"] = gift_name.widget.attrs["autocomplete"] = "off"

    def __init__(self, data: Mapping[str, Any] | None, user: User | None) -> None:
        super().__init__(data, initial={"name": user.name} if user else {})
        self.offer_addresses(user)
        self.fields["bills_elsewhere"] = forms.BooleanField(
            label=_("My billing address is different"), required=False
        )
        self.billing_address = None
        if self["bills_elsewhere"].data:
            assert self.new_address
            self.billing_address = AddressFields(self, "billing_", self.new_address.country)
        self.offer_payments(user, _("Pay with"))
        self.fields["marketing"] = forms.BooleanField(
            label=_("Email me news, offers and cart reminders"), required=False
        )
        if user is None:
            self.fields["email"] = email_field(help_text=_("For your receipt and tracking link."))
            return
        self.fields["keep_address"] = forms.BooleanField(
            label=_("Keep this address in my account"), required=False, initial=True
        )
        if self.ways.get(Kind.DEPOSIT, {}).get("balance"):
            self.fields["from_deposit"] = MoneyInput(
                label=_("Pay a part from my deposit"), required=False
            )

    @classmethod
    def resumed(cls, draft: Mapping[str, str], user: User | None) -> "CheckoutForm":
        """Filled in from a draft, which may be a guest's, and may name choices that have gone."""
        form = cls(dict(draft), user)
        data = {each.name: each.initial for each in form if each.initial is not None}
        if draft.get("line1"):
            data["address"] = NEW
        for name, field in form.fields.items():
            value = draft.get(name)
            if isinstance(field, forms.ChoiceField):
                is_usable = field.valid_value(value)
            else:
                is_usable = bool(value) or (value == "" and isinstance(field, forms.BooleanField))
            if is_usable:
                data[name] = value
        return cls(data, user)

    def clean(self) -> Any:
        if self.billing_address:
            self.billing_address.clean()
        return super().clean()

    def draft(self) -> dict[str, str]:
        entered = {name: str(self.data.get(name, "")) for name in self.fields}
        return {name: value[:MAX_DRAFTED].replace("\0", "") for name, value in entered.items()}

    def unasked(self) -> set[str]:
        is_whole = self.data.get("payment") == Kind.DEPOSIT
        return super().unasked() | ({"from_deposit"} if is_whole else set())

    @property
    def is_subscribed(self) -> bool:
        """Only of an account: a guest could learn it of anyone's address."""
        return self.payer is not None and marketing.accepts(self.payer.email)

    @property
    def has_address(self) -> bool:
        return self.errors.keys().isdisjoint(["address", *Address.FIELDS])

    def choices(self) -> Choices:
        """Those that are sound. It needs the address."""
        given = self.cleaned_data
        address, new_address = self.where_to()
        billing = self.billing_address
        is_billable = billing and billing.names.isdisjoint(self.errors)
        gift_to = {name: given.get(f"gift_{name}", "") for name in ("email", "name", "message")}
        return Choices(
            **self.paying(given.get("payment")),
            save_card=given.get("save_card", False),
            from_deposit=given.get("from_deposit") or 0,
            address=address,
            new_address=new_address,
            billing_address=billing.values() if billing and is_billable else None,
            email=given.get("email", ""),
            shipping_method=given.get("shipping_method"),
            gift_to=gift_to if any(gift_to.values()) else None,
        )

    def offer_shipping(self, rates: Sequence[Rate], chosen: Rate | None) -> None:
        self.fields["shipping_method"].widget.choices = [
            (
                rate.id,
                render_to_string("storefront/shipping_choice.html", {"way": describe_rate(rate)}),
            )
            for rate in rates
        ]
        self.initial["shipping_method"] = chosen and chosen.id
        if self.is_bound:
            self.data = dict(self.data.items()) | {"shipping_method": chosen.id if chosen else ""}
