"""A customer's action on an order or a return, as a form."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from shop.actions import Action, inputs
from shop.actions.inputs import Data, Input, PayWith, SavedOrNewAddress, SettleWith
from shop.actions.lines import ItemsForm
from shop.orders.models import Order
from shop.payments.gateways import Kind
from shop.storefront.forms.base import TextField
from shop.storefront.forms.paying import NEW, WhereToForm

#: A text that may be longer than this gets several lines.
ONE_LINE = 255


class ChangeForm(ItemsForm, WhereToForm):
    """Asks how to pay and where to deliver as the checkout does."""

    def __init__(self, data: QueryDict | None, action: Action, order: Order, row: Any) -> None:
        super().__init__(data)
        self.action, self.row = action, row
        for each in action.inputs:
            match each:
                case SettleWith():
                    label, default = _("Settle any difference with"), _("The way I paid")
                    but = [Kind.CASH_ON_DELIVERY]
                    if not order.on_delivery:
                        self.offer_payments(order.customer, label, but=but, default=default)
                case PayWith():
                    self.offer_to_pay_for(order, order.customer)
                case SavedOrNewAddress():
                    self.initial.update(order.postal(), address=NEW)
                    self.offer_addresses(order.customer)
                case inputs.Text(field=forms.CharField(max_length=int(most))) if most > ONE_LINE:
                    kept = {n: getattr(each.field, n) for n in ("label", "help_text", "required")}
                    self.fields[each.name] = TextField(max_length=most, **kept)
                case _:
                    self.fields |= each.form_fields(row)
        for field in (each.field for each in self.other_fields):
            if type(field.widget) is forms.Select:
                field.widget = forms.RadioSelect(choices=field.widget.choices)

    @property
    def other_fields(self) -> list[forms.BoundField]:
        drawn = {"address", *self.new_address.names} if self.new_address else set()
        return [field for field in super().other_fields if field.name not in drawn]

    @property
    def values(self) -> Data:
        """As the API takes them."""
        read = (pair for each in self.action.inputs for pair in self._read(each).items())
        return {name: value for name, value in read if value is not None}

    def _read(self, asked: Input) -> Data:
        match asked:
            case SettleWith() if "payment" not in self.fields:
                return {}
            case PayWith():
                save = {"save_card": self.cleaned_data.get("save_card")}
                return self.paying(self.cleaned_data.get("payment")) | save
            case SavedOrNewAddress():
                return dict(zip(("address", "new_address"), self.where_to(), strict=True))
        return asked.read(self.row, self.cleaned_data)
