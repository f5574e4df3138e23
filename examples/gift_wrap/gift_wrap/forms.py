"""The choice, on the checkout page."""

from django import forms
from django.utils.functional import lazy
from django.utils.translation import gettext, gettext_lazy

from shop.core import money
from shop.storefront.forms.checkout import CheckoutSection

from . import KEY, MAX_MESSAGE, fees


def offer() -> str:
    return gettext("Gift-wrap my order for %s") % money.display(fees.price())


class GiftWrapForm(CheckoutSection):
    prefix = KEY
    title = gettext_lazy("Is it a present?")

    wanted = forms.BooleanField(label=lazy(offer, str)(), required=False)
    message = forms.CharField(
        label=gettext_lazy("Message for the card"), max_length=MAX_MESSAGE, required=False
    )
