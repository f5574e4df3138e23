"""The cart, and coupons."""

from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.carts import coupons as cart_coupons
from shop.carts import services as carts
from shop.core.errors import NotFound, SignInRequired, Stale
from shop.coupons import services as coupons
from shop.representations.cart import describe_cart
from shop.representations.coupons import describe
from shop.storefront import codes, gateway
from shop.storefront.forms.base import Form
from shop.storefront.forms.cart import CouponForm, LineForm
from shop.storefront.pages import paginate, personal
from shop.storefront.seen import Seen
from shop.storefront.submissions import attempt, posted, submit
from shop.storefront.unsent import Unsent, is_background
from shop.storefront.views import shipping


@personal
def cart(request: HttpRequest) -> HttpResponse:
    """Whichever button is pressed, the quantities are saved and a typed code is applied."""
    data, do = posted(request) or QueryDict(), request.POST.get("do", "")
    lines = LineForm.changed_in(data)
    is_pressed = request.method == "POST" and not is_background(request)
    for line in lines.values():
        attempt(request, line, partial(_set_quantity, line))
    code_form = codes.change_codes(request, data)
    if do == "best":
        attempt(request, best := Form({}), partial(_use_best, request))
        if best.refusal:
            messages.error(request, best.refusal.message)
    code_form.is_unsent = isinstance(data, Unsent)

    contents = describe_cart(Shopper.of(request))
    seen = _seen(request, contents, lines)
    is_settled = not any(line.errors for line in lines.values())
    is_barred = code_form.bars_the_way if do == "checkout" else code_form.errors
    if is_pressed and is_settled and not is_barred:
        for notice in [*seen.news, *code_form.errors.get("code", [])]:
            messages.warning(request, str(notice))
        return redirect("checkout" if do == "checkout" else "cart")
    rows = [_row(request, each, lines.get(str(each["variant"]))) for each in contents["lines"]]
    context = {
        "cart": contents,
        "cart_count": contents["count"],
        "lines": rows,
        "seen": seen,
        "shipping": shipping.likeliest(Shopper.of(request), contents["bill"]),
        "unpaid_orders": gateway.left_unpaid(request),
        "code_form": code_form,
    }
    return render(request, "storefront/cart.html", context)


@personal
def coupon_list(request: HttpRequest) -> HttpResponse:
    user, form = Shopper.of(request).user, CouponForm(posted(request))

    def claim(_shopper: Shopper) -> None:
        if user is None:
            raise SignInRequired(_("Sign in to keep a discount in your account."))
        coupons.claim(user, form.cleaned_data["code"])

    if submit(request, form, claim):
        messages.success(request, _("The discount is in your account."))
        return redirect("coupons")
    page = paginate(request, coupons.within_reach(user))
    context = {"form": form, "page_obj": page, "coupons": describe(list(page.rows), user)}
    return render(request, "storefront/account/coupons.html", context)


def _set_quantity(line: LineForm, shopper: Shopper) -> None:
    given = line.cleaned_data
    # A line that is already gone is as good as removed.
    with nullcontext() if given["quantity"] else suppress(NotFound):
        carts.set_quantity(shopper, given["variant"], given["quantity"], known=given["known"])


def _use_best(request: HttpRequest, shopper: Shopper) -> None:
    bill = cart_coupons.best(shopper)
    if bill.savings:
        codes = [each.code for each in bill.offers if not each.is_automatic]
        cart_coupons.apply(shopper, codes, keep_others=False)
        verdict = _("We’ve applied your best deal: %s.") % ", ".join(map(str, bill.offers))
    else:
        verdict = _("We have no discount that would save you anything on this cart.")
    messages.info(request, " ".join([verdict, *list(bill.refusals.values())[:5]]))


def _seen(request: HttpRequest, contents: dict[str, Any], lines: dict[str, LineForm]) -> Seen:
    now = Seen.of(contents)
    before = Seen.sent_with(request) or now
    own = [pk for pk, line in lines.items() if not isinstance(line.refusal, NotFound)]
    stale = [line.refusal.message for line in lines.values() if isinstance(line.refusal, Stale)]
    # What was said while the page updated itself has been read by the time a button is pressed.
    told = before.news if is_background(request) else []
    return now.telling([*told, *stale, *before.line_changes(now, own)])


def _row(request: HttpRequest, line: dict[str, Any], form: LineForm | None) -> dict[str, Any]:
    """A line, with what was entered for it. That gives way only to a newer quantity."""
    row = line | {"entered": line["quantity"], "known": line["quantity"]}
    if form is None or isinstance(form.refusal, Stale):
        return row
    if isinstance(form.refusal, NotFound):
        return row | {"fault": line.get("problem")}
    if request.method != "POST":
        row["known"] = form.data.get("known", "")
    faults = (str(fault) for field in form.errors.values() for fault in field)
    return row | {"entered": form.data["quantity"], "fault": " ".join(faults)}
