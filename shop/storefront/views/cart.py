"""The cart, and coupons."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.api.cart import describe_cart
from shop.api.coupons import describe
from shop.carts import coupons as cart_coupons
from shop.carts import services as carts
from shop.core.errors import SignInRequired
from shop.coupons import services as coupons
from shop.storefront.forms.base import Form
from shop.storefront.forms.checkout import CodeForm, LineForm
from shop.storefront.pages import personal, sheet
from shop.storefront.submissions import posted, submit


@personal
def cart(request: HttpRequest) -> HttpResponse:
    """Each of the page's forms says in `do` what it is for."""
    data, do = posted(request), request.POST.get("do", "")
    if data is None or do not in ("quantity", "apply", "remove-coupon", "best"):
        return _show(request)
    if do == "quantity":
        return _set_quantity(request)
    form = Form(data) if do == "best" else CodeForm(data)

    def change(shopper: Shopper) -> None:
        if do == "apply":
            cart_coupons.apply(shopper, [form.cleaned_data["code"]])
        elif do == "remove-coupon":
            cart_coupons.remove(shopper, form.cleaned_data["code"])
        else:
            _use_best(request, shopper)

    if submit(request, form, change):
        return redirect("cart")
    return _show(request, **{"best_form" if do == "best" else "code_form": form})


@personal
def coupon_list(request: HttpRequest) -> HttpResponse:
    user, form = Shopper.of(request).user, CodeForm(posted(request))

    def claim(_shopper: Shopper) -> None:
        if user is None:
            raise SignInRequired(_("Sign in to keep a coupon in your account."))
        coupons.claim(user, form.cleaned_data["code"])

    if submit(request, form, claim):
        messages.success(request, _("The coupon is in your account."))
        return redirect("coupons")
    page = sheet(request, coupons.within_reach(user))
    context = {"form": form, "sheet": page, "coupons": describe(list(page.rows), user)}
    return render(request, "storefront/account/coupons.html", context)


def _set_quantity(request: HttpRequest) -> HttpResponse:
    data = request.POST.copy()
    if "remove" in data:
        data["quantity"] = "0"
    form = LineForm(data)

    def change(shopper: Shopper) -> None:
        carts.set_quantity(shopper, form.cleaned_data["variant"], form.cleaned_data["quantity"])

    if submit(request, form, change):
        return redirect("cart")
    faults = " ".join(str(fault) for field in form.errors.values() for fault in field)
    return _show(request, line_fault=faults, faulty_variant=form.cleaned_data.get("variant"))


def _use_best(request: HttpRequest, shopper: Shopper) -> None:
    bill = cart_coupons.best(shopper)
    if bill.savings:
        cart_coupons.apply(shopper, list(bill.savings), keep_others=False)
        verdict = _("Your best deal is on the cart: %s.") % ", ".join(bill.savings)
    else:
        verdict = _("No coupon saves anything on this cart.")
    messages.info(request, " ".join([verdict, *list(bill.refusals.values())[:5]]))


def _show(request: HttpRequest, **faults: Any) -> HttpResponse:
    contents = describe_cart(Shopper.of(request))
    context = {
        "cart": contents,
        "cart_count": contents["count"],
        "variants": [line["variant"] for line in contents["lines"]],
        "code_form": CodeForm(),
    }
    return render(request, "storefront/cart.html", context | faults)
