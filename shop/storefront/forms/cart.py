"""The cart's page is one form, so that any of its buttons sends all that was entered."""

from itertools import islice, zip_longest
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from shop.carts.services import MAX_LINES, MAX_QUANTITY
from shop.core.errors import ShopError
from shop.storefront.forms.base import Form, IdField


class CodeForm(Form):
    use_required_attribute = False
    #: The last code that was refused. If it stays in its box, it does not bar the way again.
    refused = ""
    bars_the_way = False
    was_applied = False

    code = forms.CharField(label=_("Discount code or gift card"), max_length=60)
    code.widget.attrs.update(autocomplete="off", autocapitalize="characters", spellcheck="false")

    def field_for(self, error: ShopError) -> str:
        return "code"


class CouponForm(CodeForm):
    code = forms.CharField(label=_("Discount code"), max_length=40)


class LineForm(Form):
    variant = IdField()
    quantity = forms.IntegerField(
        min_value=0,
        max_value=MAX_QUANTITY,
        error_messages=dict.fromkeys(["required", "invalid"], _("Enter how many you would like.")),
    )
    #: The quantity that the page showed, and any that it has sent since.
    known = forms.CharField(required=False)

    @classmethod
    def changed_in(cls, data: QueryDict) -> dict[str, "LineForm"]:
        """A form for each line that the shopper changed or removed, by variant id."""
        columns = zip_longest(*map(data.getlist, cls.base_fields), fillvalue="")
        rows: dict[str, dict[str, Any]] = {
            variant: {"variant": variant, "quantity": quantity, "known": known}
            for variant, quantity, known in islice(columns, MAX_LINES)
            if quantity != known
        }
        if removed := data.get("remove"):
            rows[removed] = {"variant": removed, "quantity": "0"}
        return {variant: cls(row) for variant, row in rows.items()}

    def clean_known(self) -> set[int]:
        return {int(each[:9]) for each in self.cleaned_data["known"].split() if each.isdecimal()}
