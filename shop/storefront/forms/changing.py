"""The questions that several changes to an order have in common."""

from typing import ClassVar

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from shop.core import money
from shop.orders import funds
from shop.orders.amendments import Swap
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.payments import sources
from shop.payments.gateways import Kind
from shop.payments.sources import Source
from shop.refunds import options, requests
from shop.sales.models import Variant
from shop.storefront.forms.base import Text, Words
from shop.storefront.forms.paying import WhereToForm


class ChangeForm(WhereToForm):
    title: ClassVar[Words]
    #: One of `options.ACTIONS`.
    needs: ClassVar[str]
    #: The words on the button that makes the change, once its review is shown.
    confirm: ClassVar[Words] = _("Confirm the change")
    intro: ClassVar[Words] = ""

    def __init__(self, data: QueryDict | None, order: Order) -> None:
        super().__init__(data)
        self.order = order
        #: Lines to choose from, each with the names of its fields.
        self.picks: dict[OrderLine, list[str]] = {}
        self.build()

    @property
    def is_possible(self) -> bool:
        """Whether to show the form at all. The service decides again when it is sent."""
        limits = {line.pk: most for line, most in self.returnable().items()}
        return self.needs in options.available(self.order, self.order.parcels.all(), limits)

    def build(self) -> None:
        raise NotImplementedError

    def apply(self, change: Change) -> None:
        raise NotImplementedError

    def carry_out(self, change: Change) -> None:
        if account := self.cleaned_data.get("bank_account"):
            funds.set_refund_account(change, account)
        self.apply(change)

    @property
    def rows(self) -> list[tuple[OrderLine, list[forms.BoundField]]]:
        return [(line, [self[name] for name in names]) for line, names in self.picks.items()]

    @property
    def other_fields(self) -> list[forms.BoundField]:
        drawn = {"address", *self.order.FIELDS}.union(*self.picks.values())
        return [field for field in self if field.name not in drawn]

    def ask_reason(self) -> None:
        self.fields["reason"] = Text(label=_("Reason"), max_length=500, required=False)

    def ask_refund(self) -> None:
        self.ask_reason()
        if self.order.customer_id and self.order.held:
            self.fields["refund_to"] = forms.ChoiceField(
                label=_("Refund to"),
                choices=[("original", _("The way I paid")), (Kind.DEPOSIT, _("My deposit"))],
                initial="original",
                widget=forms.RadioSelect,
            )
        if funds.may_refund_by_transfer(self.order):
            self.ask_bank_account(required=False)

    def ask_bank_account(self, *, required: bool) -> None:
        self.fields["bank_account"] = forms.CharField(
            label=_("Your bank account, for the refund"),
            help_text=_("The holder's name, and the IBAN or the account's numbers."),
            max_length=200,
            required=required,
        )

    def refund_to(self) -> Source | None:
        if self.cleaned_data.get("refund_to") == Kind.DEPOSIT:
            return sources.choose(self.order.customer, Kind.DEPOSIT)
        return None

    def ask_settlement(self) -> None:
        label, default = _("Settle any difference with"), _("The way I paid")
        self.offer_payments(self.order.customer, label, default=default)

    def ask_quantity(self, line: OrderLine, most: int, initial: int) -> None:
        name = f"quantity-{line.pk}"
        self.fields[name] = forms.IntegerField(
            label=_("Quantity"), min_value=0, max_value=most, initial=initial, required=False
        )
        self.picks.setdefault(line, []).append(name)

    def ask_replacement(self, line: OrderLine, offered: list[Variant], most: int) -> None:
        if not (offered and most):
            return
        name = f"variant-{line.pk}"
        choices = [(v.pk, f"{v.label or line.name} · {money.display(v.price)}") for v in offered]
        self.fields[name] = forms.TypedChoiceField(
            label=_("Replace with"),
            choices=[("", _("Keep this item")), *choices],
            coerce=int,
            required=False,
        )
        self.picks[line] = [name]
        self.ask_quantity(line, most, most)

    def quantities(self) -> dict[int, int]:
        chosen = {line.pk: self.cleaned_data[f"quantity-{line.pk}"] for line in self.picks}
        return {pk: quantity for pk, quantity in chosen.items() if quantity}

    def swaps(self) -> list[Swap]:
        return [
            Swap(pk, variant, quantity)
            for pk, quantity in self.quantities().items()
            if (variant := self.cleaned_data[f"variant-{pk}"])
        ]

    def returnable(self) -> dict[OrderLine, int]:
        lines = list(self.order.lines.all())
        limits = requests.returnable(self.order, lines)
        return {line: limits[line.pk] for line in lines if limits[line.pk]}

    def ask_which(self, name: str, label: Words, choices: list[tuple[int, str]]) -> None:
        self.fields[name] = forms.TypedChoiceField(
            label=label,
            choices=choices,
            coerce=int,
            initial=choices[0][0] if choices else None,
            widget=forms.RadioSelect,
        )
