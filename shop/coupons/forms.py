"""The admin's form for a discount, in the words that merchants know."""

from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget

from shop.core.fields import EndInput, StartInput
from shop.coupons.models import Coupon
from shop.coupons.offers import GET_SCOPES, SCOPES
from shop.sales import pickers

METHODS = {False: _("Discount code"), True: _("Automatic discount")}


class CouponForm(forms.ModelForm):
    is_automatic = forms.TypedChoiceField(
        label=_("Method"),
        choices=METHODS.items(),
        coerce=lambda value: value == "True",
        empty_value=cast(Any, False),
        initial=False,
        required=False,
        widget=UnfoldAdminRadioSelectWidget,
    )
    kind = forms.ChoiceField(
        label=_("Type"),
        choices=Coupon.Kind.choices,
        initial=Coupon.Kind.PERCENT,
        widget=UnfoldAdminRadioSelectWidget,
    )

    class Meta:
        field_classes = {
            "starts": StartInput,
            "ends": EndInput,
            **dict.fromkeys([*SCOPES, *GET_SCOPES], pickers.Several),
        }
        labels = {
            "code": _("Discount code"),
            "name": _("Title"),
            "percent": _("Percent off"),
            "amount": _("Amount off"),
            "cap": _("Maximum discount"),
            "buy_quantity": _("Customer buys (quantity)"),
            "get_quantity": _("Customer gets (quantity)"),
            "order_limit": _("Maximum uses per order"),
            "get_products": _("Products"),
            "get_categories": _("Categories"),
            "total_limit": _("Maximum uses in total"),
            "customer_limit": _("Maximum uses per customer"),
            "stackable": _("Combines with other discounts"),
            "is_public": _("Show this code to every shopper"),
            "is_active": _("Active"),
        }
        help_texts = {
            "code": _("Customers enter it in the cart or at the checkout, or open its link."),
            "name": _("Customers see it in the cart and on their order. Optional for a code."),
            "percent": _("For buy X, get Y, it comes off the Y. Leave it empty to make Y free."),
            "amount": _("Once for each order, not for each item."),
            "cap": _("The most that it takes off one order. Empty for no limit."),
            "get_quantity": _("The cheapest items are the ones that are discounted."),
            "order_limit": _("Empty: it repeats for as long as the cart has enough items."),
            "minimum_spend": _("Counts the items that it applies to, before discounts."),
            "total_limit": _("Empty for no limit."),
            "customer_limit": _("Empty for no limit."),
            "starts": _("Empty: at once."),
            "ends": _("Empty: until you turn it off."),
            "stackable": _(
                "Discounts combine only if each of them has this turned on. Otherwise the customer "
                "gets the one that saves them most."
            ),
            "is_public": _("On the shop's Discounts page, and when they ask the clerk."),
        }

    class Media:
        css = {"all": ["coupons/admin.css"]}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        method: Any = self.fields.get("is_automatic")
        if method and self.instance.pk:
            method.choices = [(self.instance.is_automatic, METHODS[self.instance.is_automatic])]

    def clean(self) -> dict[str, Any] | None:
        """The page hides what the chosen type has no use for, so that is dropped unseen."""
        values = self.cleaned_data
        if kind := values.get("kind"):
            hidden: dict[str, Any] = dict.fromkeys(Coupon.foreign_terms(kind))
            hidden |= {name: [] for name in GET_SCOPES if kind != Coupon.Kind.BUY_GET}
            if values.get("is_automatic"):
                hidden["code"] = self.instance.code
            for name, value in hidden.items():
                self.errors.pop(name, None)
                values[name] = value
        return super().clean()
