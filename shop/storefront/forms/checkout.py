"""The cart's and the checkout's forms."""

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from shop.accounts.models import User
from shop.carts.services import MAX_QUANTITY
from shop.core import money
from shop.core.errors import ShopError
from shop.core.fields import MoneyInput
from shop.orders.checkout import Choices
from shop.payments.gateways import Kind
from shop.pricing.lines import Bill, Rate
from shop.storefront.forms.base import Form, Id, email_field
from shop.storefront.forms.paying import WhereToForm


class LineForm(Form):
    variant = Id()
    quantity = forms.IntegerField(min_value=0, max_value=MAX_QUANTITY)


class CodeForm(Form):
    code = forms.CharField(label=_("Coupon code"), max_length=40)

    def field_for(self, error: ShopError) -> str:
        return "code"


class CheckoutForm(WhereToForm):
    #: Its choices come from the quote, which needs the rest of the form first.
    shipping_method = Id(label=_("Shipping method"), required=False, widget=forms.RadioSelect)

    def __init__(self, data: QueryDict | None, user: User | None) -> None:
        super().__init__(data, initial={"name": user.name} if user else {})
        self.offer_addresses(user)
        self.offer_payments(user, _("Pay with"))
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

    def choices(self) -> Choices:
        given = self.cleaned_data
        address, new_address = self.where_to()
        return Choices(
            **self.paying(given["payment"]),
            save_card=given.get("save_card", False),
            from_deposit=given.get("from_deposit") or 0,
            address=address,
            new_address=new_address,
            email=given.get("email", ""),
            shipping_method=given["shipping_method"],
        )

    def offer_shipping(self, bill: Bill) -> None:
        assert bill.rate
        self.fields["shipping_method"].widget.choices = [
            (rate.id or "", f"{rate.name} · {_cost(rate)}") for rate in bill.rates
        ]
        self.initial["shipping_method"] = bill.rate.id
        if self.is_bound:
            self.data = dict(self.data.items()) | {"shipping_method": bill.rate.id or ""}


def _cost(rate: Rate) -> str:
    return money.display(rate.price) if rate.price else str(_("Free"))
