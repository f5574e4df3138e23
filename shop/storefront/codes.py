"""The box for a code, which the cart and the checkout both have inside their one form."""

from django.http import HttpRequest, QueryDict

from shop.carts import coupons
from shop.storefront.forms.base import Form
from shop.storefront.forms.cart import CodeForm
from shop.storefront.submissions import attempt
from shop.storefront.unsent import is_background


def is_pressed(request: HttpRequest) -> bool:
    """Whether the form was sent by one of the box's own buttons."""
    return "apply_code" in request.POST or "remove_coupon" in request.POST


def change_codes(request: HttpRequest, data: QueryDict | None) -> CodeForm:
    """Any button applies a typed code. Returns the box as it is to be shown next."""
    sent = data or QueryDict()
    form = CodeForm(initial={"code": sent.get("code")})
    if request.method == "POST" and (is_pressed(request) or not is_background(request)):
        if removed := sent.get("remove_coupon"):
            attempt(request, Form({}), lambda shopper: coupons.remove(shopper, removed))
        if sent.get("code", "").strip():
            form = _apply(request, CodeForm(sent))
    form.refused = sent.get("code" if form.errors else "refused", "")
    form.bars_the_way = bool(form.errors) and sent.get("code") != sent.get("refused")
    return form


def _apply(request: HttpRequest, form: CodeForm) -> CodeForm:
    attempt(request, form, lambda shopper: coupons.apply(shopper, [form.cleaned_data["code"]]))
    if form.errors:
        return form
    emptied = CodeForm()
    emptied.was_applied = True
    return emptied
