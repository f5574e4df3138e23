"""What a customer can do to an order: a form for each change, which knows the service to call."""

from django import forms
from django.utils.translation import gettext_lazy as _

from shop.orders import access, amendments, checkout, deliveries, funds
from shop.orders.changes import Change
from shop.payments import refunds
from shop.refunds import cancellations, decisions, requests
from shop.refunds.models import Return
from shop.storefront import variants
from shop.storefront.forms.base import Form, email_field
from shop.storefront.forms.changing import ChangeForm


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


class Pay(ChangeForm):
    title, confirm = _("Pay what is due"), _("Pay")
    needs = "pay"

    def build(self) -> None:
        self.offer_payments(self.order.customer, _("Pay with"))
        self.initial["payment"] = self.likeliest(self.order.due or self.order.owed)

    def apply(self, change: Change) -> None:
        funds.pay(change, self.chosen_source())


class ChangePayment(Pay):
    title = _("Change the payment method")
    needs = "change"
    intro = _("Your first payment goes back once the new one has come.")

    def apply(self, change: Change) -> None:
        funds.change_method(change, self.chosen_source())


class ChangeAddress(ChangeForm):
    title = _("Change the address")
    needs = "change"
    intro = _("Shipping and tax can differ in another country or region.")

    def build(self) -> None:
        self.offer_addresses(self.order.customer)
        self.initial = self.order.postal() | {"address": "new"}
        self.ask_settlement()

    def apply(self, change: Change) -> None:
        address = checkout.delivery_address(change.order.customer, *self.where_to())
        amendments.change_address(change, address, self.source())


class SwapItems(ChangeForm):
    title = _("Swap size or colour")
    needs = "change"

    def build(self) -> None:
        lines = self.order.goods
        found = variants.in_stock(line.product_id for line in lines)
        for line in lines:
            others = [each for each in found[line.product_id] if each.pk != line.variant_id]
            self.ask_replacement(line, others, line.to_ship)
        self.ask_settlement()

    def apply(self, change: Change) -> None:
        amendments.swap(change, self.swaps(), self.source())


class Cancel(ChangeForm):
    title = confirm = _("Cancel the order")
    needs = "cancel"

    def build(self) -> None:
        self.ask_refund()

    def apply(self, change: Change) -> None:
        cancellations.cancel(change, self.cleaned_data["reason"], self.refund_to())


class Withdraw(Cancel):
    title, confirm = _("Withdraw from the order"), _("Confirm withdrawal")
    needs = "withdraw"
    intro = _("You need give no reason. We refund the items and standard delivery.")

    def apply(self, change: Change) -> None:
        requests.withdraw(change, self.cleaned_data["reason"], self.refund_to())


class GiveBankAccount(ChangeForm):
    title, confirm = _("Where should the refund go?"), _("Use this account")

    @property
    def is_possible(self) -> bool:
        return refunds.unsent_transfers(funds.payments_of(self.order)).exists()

    def build(self) -> None:
        self.ask_bank_account(required=True)

    def apply(self, change: Change) -> None:
        """`carry_out` has taken the account, as it does for any form that asks for one."""


class ConfirmReceipt(ChangeForm):
    title = confirm = _("Confirm receipt")
    needs = "confirm_receipt"

    def build(self) -> None:
        parcels = self.order.parcels.prefetch_related("lines__line")
        choices = [(each.pk, each.description) for each in parcels if each.is_awaited]
        self.ask_which("parcel", _("Which parcel has come?"), choices)

    def apply(self, change: Change) -> None:
        deliveries.confirm_receipt(change, self.cleaned_data["parcel"])


class ReturnItems(ChangeForm):
    title, confirm = _("Return items"), _("Request the return")
    needs = "return"
    intro = _("Say how many of each go back. We refund them once we have them.")

    def build(self) -> None:
        lines = self.returnable()
        for line, most in lines.items():
            self.ask_quantity(line, most, 1 if len(lines) == 1 else 0)
        self.ask_refund()

    def apply(self, change: Change) -> None:
        reason = self.cleaned_data["reason"]
        requests.request_return(change, self.quantities(), reason, self.refund_to())


class ExchangeItems(ChangeForm):
    title, confirm = _("Exchange items"), _("Request the exchange")
    needs = "exchange"
    intro = _("We set the replacement aside now, and send it once we have the item back.")

    def build(self) -> None:
        lines = self.returnable()
        found = variants.in_stock(line.product_id for line in lines)
        for line, most in lines.items():
            self.ask_replacement(line, found[line.product_id], most)
        self.ask_reason()
        self.ask_settlement()

    def apply(self, change: Change) -> None:
        requests.request_exchange(change, self.swaps(), self.cleaned_data["reason"], self.source())


class CancelReturn(ChangeForm):
    title = confirm = _("Cancel the request")

    @property
    def is_possible(self) -> bool:
        return self.order.returns.filter(status__in=Return.OPEN).exists()

    def build(self) -> None:
        still_open = Return.objects.filter(order=self.order, status__in=Return.OPEN)
        self.ask_which("request", _("Which request?"), [(r.pk, str(r)) for r in still_open])

    def apply(self, change: Change) -> None:
        decisions.cancel(change, self.cleaned_data["request"])


#: By the last part of the page's path.
CHANGES: dict[str, type[ChangeForm]] = {
    "pay": Pay,
    "change-payment": ChangePayment,
    "address": ChangeAddress,
    "swap": SwapItems,
    "cancel": Cancel,
    "withdraw": Withdraw,
    "bank-account": GiveBankAccount,
    "receipt": ConfirmReceipt,
    "return": ReturnItems,
    "exchange": ExchangeItems,
    "cancel-return": CancelReturn,
}
