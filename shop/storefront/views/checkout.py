"""One page, on which the button pays only for the quote that is shown beside it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shop.accounts import services as accounts
from shop.accounts.shopper import Shopper
from shop.api.cart import describe_cart
from shop.api.orders.checkout import QuoteSerializer, describe_quote
from shop.core.errors import Invalid, ShopError
from shop.orders import checkout as service
from shop.orders import funds
from shop.orders.checkout import Choices, Quote
from shop.orders.models import Order
from shop.storefront import gateway
from shop.storefront.forms.checkout import CheckoutForm
from shop.storefront.pages import personal
from shop.storefront.submissions import posted, refusals_on, submit

Result = TypeVar("Result")


@personal
def checkout(request: HttpRequest) -> HttpResponse:
    shopper = Shopper.of(request)
    form = CheckoutForm(posted(request), shopper.user)
    # Only the button that says it pays carries the quote's fingerprint.
    agreed = request.POST.get("agreed")
    if agreed and (done := submit(request, form, lambda buyer: _place(buyer, form, agreed))):
        order = Order.objects.get(pk=done.pk or 0)
        messages.success(request, _("Thank you. We have your order."))
        return gateway.onward(funds.payments_of(order), order.get_absolute_url())

    quote, payable = _checked_quote(shopper, form) if form.is_bound else _first_quote(shopper, form)
    summary: dict[str, Any]
    if quote:
        form.offer_shipping(quote.bill)
        summary = QuoteSerializer(describe_quote(quote)).data
    else:
        summary = describe_cart(shopper)
    if not summary["lines"]:
        return redirect("cart")
    context = {
        "form": form,
        "summary": summary,
        "is_quoted": quote is not None,
        "agreed": quote.fingerprint if quote and payable else "",
    }
    return render(request, "storefront/checkout.html", context)


def _place(shopper: Shopper, form: CheckoutForm, agreed: str) -> Order:
    choices = form.choices()
    order = _with_shipping(partial(service.place, shopper, agreed=agreed), choices)
    if shopper.user and choices.new_address and form.cleaned_data["keep_address"]:
        # A full address book is no reason to refuse an order.
        with suppress(ShopError):
            accounts.save_address(shopper.user, choices.new_address)
    return order


def _first_quote(shopper: Shopper, form: CheckoutForm) -> tuple[Quote | None, bool]:
    """For the default address and the likeliest way to pay. A refusal waits until it is asked."""
    quote = None
    with suppress(ShopError):
        quote = service.quote(shopper, Choices())
        way = form.initial["payment"] = form.likeliest(quote.bill.total)
        return service.quote(shopper, Choices(**form.paying(way))), way is not None
    return quote, False


def _checked_quote(shopper: Shopper, form: CheckoutForm) -> tuple[Quote | None, bool]:
    """The quote, and whether it can be paid. If the payment is refused, the sums still show."""
    if not form.is_filled_in:
        return None, False
    quote, choices = partial(service.quote, shopper), form.choices()
    with refusals_on(form):
        return _with_shipping(quote, choices), True
    with suppress(ShopError):
        unpaid = replace(choices, payment=None, saved_method=None, from_deposit=0)
        return _with_shipping(quote, unpaid), False
    return None, False


def _with_shipping(work: Callable[[Choices], Result], choices: Choices) -> Result:
    """A shipping method that was chosen for another address gives way to the cheapest."""
    try:
        return work(choices)
    except Invalid as error:
        if error.field != "shipping_method":
            raise
    return work(replace(choices, shipping_method=None))
