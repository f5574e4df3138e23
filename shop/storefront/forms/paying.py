"""Fields that say how to pay and where to deliver."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from shop.accounts.forms import AddressFields
from shop.accounts.models import User
from shop.core import money
from shop.core.errors import ShopError
from shop.core.fields import MoneyInput
from shop.orders import funds
from shop.orders.models import Order
from shop.payments import cash, gateways, sources
from shop.payments.gateways import Kind
from shop.payments.models import Status
from shop.payments.sources import Source
from shop.representations.payments import ways_to_pay
from shop.storefront.forms.base import Form, Words

NEW = "new"


class PaymentRadios(forms.RadioSelect):
    """Marks the ways to pay that can keep a card, so that the styles ask only about those."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-can-save"] = value in _saving()
        return option


class PaymentField(forms.ChoiceField):
    def valid_value(self, value: str) -> bool:
        """Where gift cards pay it all, the page sends that in place of the list."""
        return value == Kind.GIFT_CARD or super().valid_value(value)


class PayingForm(Form):
    """Adds a choice of the ways to pay. Its values are those of the API, and `saved-ID`."""

    def unasked(self) -> set[str]:
        return set() if self.data.get("payment") in _saving() else {"save_card"}

    def field_for(self, error: ShopError) -> str | None:
        about_payment = error.code == "deposit_too_low" or error.field == "saved_method"
        return "payment" if about_payment else error.field

    def offer_payments(
        self, user: User | None, label: Words, *, but: Collection[str] = (), default: Words = ""
    ) -> None:
        """With `default`, the first choice has those words and names no way to pay."""
        self.payer = user
        self.ways = {
            f"saved-{way['saved_method']}" if "saved_method" in way else str(way["payment"]): way
            for way in ways_to_pay(user)
            if way["payment"] not in but
        }
        is_empty = self.ways.get(Kind.DEPOSIT, {}).get("balance") == 0
        # One that was chosen stays, to be refused in words that say why.
        if is_empty and len(self.ways) > 1 and self.data.get("payment") != Kind.DEPOSIT:
            del self.ways[Kind.DEPOSIT]
        choices = [(value, _words(way)) for value, way in self.ways.items()]
        if default:
            choices.insert(0, ("", str(default)))
        missing = _("Choose how to pay.") if choices else _("We can’t take payments just now.")
        self.fields["payment"] = PaymentField(
            label=label,
            choices=choices,
            required=not default,
            initial="" if default else self.likeliest(1),
            widget=PaymentRadios,
            error_messages={"required": missing},
        )
        if user and any(each in self.ways for each in _saving()) and not default:
            self.fields["save_card"] = forms.BooleanField(
                label=_("Keep this card for next time"), required=False
            )

    def likeliest(self, amount: money.Money) -> str | None:
        """The first way to pay that is not a deposit too small for the amount."""
        enough = (value for value, way in self.ways.items() if way.get("balance", amount) >= amount)
        return next(enough, None)

    def offer_to_pay_for(self, order: Order, user: User | None) -> None:
        """Starts on the way that was last tried, since a card that failed is most often retyped."""
        but = () if order.status == Order.Status.UNPAID else (Kind.CASH_ON_DELIVERY,)
        self.offer_payments(user, _("Pay with"), but=but)
        self.word_for_pickup(bool(order.pickup))
        last = funds.payments_of(order).last() if order.due else None
        gateway = last and last.status != Status.SUCCEEDED and gateways.find(last.gateway)
        tried = sources.choice_of(gateway) if gateway else None
        is_offered = tried in self.ways
        self.initial["payment"] = tried if is_offered else self.likeliest(order.due or order.owed)

    def word_for_pickup(self, is_pickup: bool) -> None:
        field: Any = self.fields["payment"]
        words = {Kind.CASH_ON_DELIVERY.value: cash.label(is_pickup=is_pickup)}
        field.choices = [(value, words.get(value, label)) for value, label in field.choices]

    def paying(self, value: str | None) -> dict[str, Any]:
        """A value of the field, as the checkout's `payment` and `saved_method`."""
        way = self.ways.get(value or "", {"payment": value or None})
        return {name: way.get(name) for name in ("payment", "saved_method")}

    def source(self) -> Source | None:
        way = self.paying(self.cleaned_data.get("payment"))
        if not way["payment"]:
            return None
        save = self.cleaned_data.get("save_card", False)
        return sources.choose(self.payer, way["payment"], way["saved_method"], save=save)

    def chosen_source(self) -> Source:
        source = self.source()
        assert source, "The field is required."
        return source


class WhereToForm(PayingForm):
    """Adds the address book, if there is one, and the fields of a new address."""

    new_address: AddressFields | None = None

    def offer_addresses(self, user: User | None) -> None:
        if book := list(user.addresses.all()) if user else []:
            self.fields["address"] = forms.ChoiceField(
                label=_("Deliver to"),
                choices=[*((each.pk, str(each)) for each in book), (NEW, _("Another address"))],
                initial=book[0].pk,
                widget=forms.RadioSelect,
            )
            # A browser would hold the form back for the empty fields that it has hidden.
            self.use_required_attribute = False
        self.new_address = AddressFields(self, likely_country=str(book[0].country) if book else "")

    def clean(self) -> Any:
        if self.new_address and self.is_new_address:
            self.new_address.clean()
        return super().clean()

    @property
    def is_new_address(self) -> bool:
        return "address" not in self.fields or self.data.get("address") == NEW

    def field_for(self, error: ShopError) -> str | None:
        at = {"no_shipping": "country", "unknown_region": "region"}
        return (self.is_new_address and at.get(error.code)) or super().field_for(error)

    def unasked(self) -> set[str]:
        hidden = self.new_address and not self.is_new_address and self.new_address.names
        return super().unasked() | (hidden or set())

    def where_to(self) -> tuple[int | None, dict[str, str] | None]:
        """The id of a saved address, or the fields of a new one."""
        if self.new_address and self.is_new_address:
            return None, self.new_address.values()
        return int(self.cleaned_data["address"]), None


class TopUpForm(PayingForm):
    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self.fields["amount"] = MoneyInput(label=_("Amount"))
        self.offer_payments(user, _("Pay with"), but=(Kind.DEPOSIT, Kind.CASH_ON_DELIVERY))


def _saving() -> list[str]:
    return [sources.choice_of(each) for each in gateways.configured() if sources.can_save(each)]


def _words(way: dict[str, Any]) -> str:
    if "balance" in way:
        return f"{way['name']} ({money.display(way['balance'])})"
    return _("Saved: %s") % way["name"] if "saved_method" in way else str(way["name"])
