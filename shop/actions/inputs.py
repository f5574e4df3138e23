"""What an action asks for. An input knows its fields in the API and in a form."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, TypeAlias

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.accounts.models import Address
from shop.accounts.serializers import PostalSerializer
from shop.core.errors import Invalid, ShopError, SignInRequired
from shop.core.serializers import Id
from shop.orders import checkout, funds, refund_accounts
from shop.orders.changes import Change
from shop.orders.models import Order
from shop.payments.gateways import Kind
from shop.payments.serializers import SAVED_METHODS, PaymentChoice, PayWithSerializer, source_of
from shop.payments.sources import Source

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

#: Text, translated now or when it is shown.
Words: TypeAlias = "StrOrPromise"
Data: TypeAlias = Mapping[str, Any]
Choices: TypeAlias = Callable[[Any], Sequence[tuple[Any, Words]]]
FormFields: TypeAlias = dict[str, forms.Field]


class Input:
    """`row` is the order, or the return."""

    #: The argument of `perform` that takes its value.
    name: str
    #: Its fields in a request's body.
    api: Mapping[str, serializers.Field]
    #: By such a field, the operation that lists its choices.
    choices_from: Mapping[str, str] = {}
    #: Draws it in a card, from its form fields.
    card = "cards/inputs/fields.html"

    def form_fields(self, row: Any) -> FormFields:
        return {}

    def can_ask(self, row: Any) -> bool:
        """False if a form needs a choice, and there is nothing to choose."""
        return True

    def read(self, row: Any, cleaned: Data) -> Data:
        """A form's values as the API's."""
        return {name: cleaned[name] for name in self.api if cleaned.get(name) is not None}

    def value(self, change: Change, data: Data) -> Any:
        """What `perform` is given for the API's values."""
        return data.get(self.name)


class Field(Input):
    """One value, from any serializer field and the form field that cleans to the same."""

    def __init__(self, name: str, api: serializers.Field, field: forms.Field) -> None:
        self.name, self.api, self.field = name, {name: api}, field

    def form_fields(self, row: Any) -> FormFields:
        return {self.name: deepcopy(self.field)}


class Text(Field):
    """`about` describes it in the API, in place of the `hint` that a form shows."""

    def __init__(
        self,
        name: str,
        label: Words,
        hint: Words = "",
        about: str | None = None,
        *,
        max_length: int = 500,
        required: bool = False,
    ) -> None:
        blank: Data = {} if required else {"allow_blank": True, "default": ""}
        api = serializers.CharField(max_length=max_length, help_text=about or hint or None, **blank)
        field = forms.CharField(
            label=label, help_text=hint, max_length=max_length, required=required
        )
        super().__init__(name, api, field)


class Choice(Field):
    def __init__(self, name: str, label: Words, choices: Sequence[Any], initial: str = "") -> None:
        field = forms.ChoiceField(label=label, choices=choices, initial=initial)
        super().__init__(name, serializers.ChoiceField(choices), field)


class Pick(Input):
    """The id of a parcel or a line, say. A form offers the `choices` for the row, and starts with
    the first. It is for the service to refuse any other id."""

    def __init__(
        self, name: str, label: Words, choices: Choices, api: Id, hint: Words = ""
    ) -> None:
        self.name, self.api, self.choices = name, {name: api}, choices
        self.words: Data = {"label": label, "help_text": hint}

    def form_fields(self, row: Any) -> FormFields:
        choices = self.choices(row)
        first = choices[0][0] if choices else None
        ids: Data = {"coerce": int, "empty_value": None, "initial": first, "required": first != ""}
        return {self.name: forms.TypedChoiceField(choices=choices, **ids, **self.words)}

    def can_ask(self, row: Any) -> bool:
        return bool(self.choices(row))


class PayWith(Input):
    """A way to pay, as a `Source`. Only a customer's page and card ask for it."""

    name, choices_from, card = "source", SAVED_METHODS, "cards/inputs/payment.html"
    api = PayWithSerializer().get_fields() | {"save_card": serializers.BooleanField(required=False)}

    def value(self, change: Change, data: Data) -> Source | None:
        return _source(change, data)


class SettleWith(PayWith):
    card = Input.card
    api = PayWithSerializer().get_fields() | {
        "payment": PaymentChoice(
            required=False,
            help_text="Pays or receives any difference. Default: as the order was paid.",
        )
    }


class SettleForCustomer(Input):
    """For staff: whether more to pay is asked for by a link, or taken as the order was paid."""

    name = "source"
    ways = [
        ("link", _("Email a link to pay")),
        ("original", _("Take it the way the order was paid")),
    ]

    def __init__(self, default: str = "link") -> None:
        self.default = default
        about = "Any more to pay: by an emailed link, or as the order was paid."
        values = [value for value, _words in self.ways]
        self.api = {"payment": serializers.ChoiceField(values, default=default, help_text=about)}

    def form_fields(self, order: Order) -> FormFields:
        field = forms.ChoiceField(
            label=_("If it costs more"),
            help_text=_("Ask the customer before you charge their deposit or saved card."),
            choices=self.ways,
            initial=self.default,
            required=False,
        )
        return {"payment": field} if funds.usual_source(order) else {}

    def value(self, change: Change, data: Data) -> None:
        change.by_link = (data.get("payment") or self.default) == "link"


class RefundTo(Input):
    """Where a refund goes, as a `Source`. None: back the way it came."""

    name = "refund_to"
    api = {
        "refund_to": serializers.ChoiceField(["original", Kind.DEPOSIT.value], default="original"),
        "bank_account": serializers.CharField(
            max_length=200,
            required=False,
            allow_blank=True,
            help_text="If it was paid by transfer.",
        ),
    }
    ways = [("original", _("The way I paid")), (Kind.DEPOSIT, _("My deposit"))]
    account = _("Your bank account, for the refund")
    hint = _("The holder's name, and the IBAN or the account's numbers.")

    def form_fields(self, order: Order) -> FormFields:
        fields = FormFields()
        if order.customer_id and order.held:
            fields["refund_to"] = forms.ChoiceField(
                label=_("Refund to"), choices=self.ways, initial="original", required=False
            )
        if refund_accounts.may_refund_by_transfer(order):
            fields["bank_account"] = forms.CharField(
                label=self.account, help_text=self.hint, max_length=200, required=False
            )
        return fields

    def value(self, change: Change, data: Data) -> Source | None:
        """A bank account that is given is kept for the refund."""
        if data.get("bank_account"):
            refund_accounts.set_refund_account(change, data["bank_account"])
        return _source(change, data)


class NewAddress(Input):
    """An address that is typed in. A form starts with the order's own."""

    name, card = "address", "cards/inputs/address.html"
    api: Data = {"new_address": PostalSerializer()}

    def form_fields(self, order: Order) -> FormFields:
        fields = forms.fields_for_model(Order, Order.FIELDS)
        for name, value in order.postal().items():
            fields[name].initial = value
        return fields

    def read(self, order: Order, cleaned: Data) -> Data:
        return {"new_address": {name: cleaned[name] for name in Order.FIELDS}}

    def value(self, change: Change, data: Data) -> Address:
        saved, new = data.get("address"), data.get("new_address")
        if not (saved or new):
            raise Invalid(
                "required", _("Tell us which address to deliver to."), field="new_address"
            )
        return checkout.delivery_address(change.order.customer, saved, new)


class SavedOrNewAddress(NewAddress):
    choices_from = {"address": "addresses_list"}
    api = {
        "address": Id(required=False, help_text="A saved address."),
        "new_address": PostalSerializer(required=False),
    }


def _source(change: Change, data: Data) -> Source | None:
    """Only the order's own customer has a deposit and saved methods that it can use."""
    try:
        source = source_of(change.order.customer, data)
    except SignInRequired:
        raise ShopError(
            "guest_order", _("A guest's order has no deposit or saved method. Choose another way.")
        ) from None
    if source:
        funds.require_usable(change.order, source)
    return source
