"""One page, on which the button pays only for the quote that is shown beside it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from shop.accounts import marketing
from shop.accounts import services as accounts
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core import callouts, money
from shop.core.errors import Invalid, ShopError
from shop.orders import attribution
from shop.orders import checkout as service
from shop.orders.checkout import Choices, Quote
from shop.orders.models import Order
from shop.payments.gateways import Kind
from shop.reminders import services as reminders
from shop.representations.cart import describe_cart
from shop.representations.quotes import QuoteSerializer, describe_quote
from shop.storefront import codes, gateway, layout
from shop.storefront.forms.checkout import CheckoutForm, CheckoutPart, CheckoutSection
from shop.storefront.pages import personal
from shop.storefront.seen import Seen
from shop.storefront.submissions import Unfit, posted, refusals_on, submit
from shop.storefront.unsent import is_background

Result = TypeVar("Result")


@personal
@callouts.remembering()
def checkout(request: HttpRequest) -> HttpResponse:
    shopper, data = Shopper.of(request), posted(request)
    form, sections = _form(request, data, shopper), CheckoutSection.installed(data, shopper)
    chose = False
    for section in sections:
        with refusals_on(section):
            chose |= section.save(shopper)
    is_sound = not any(section.errors for section in sections)
    if request.method == "POST":
        carts.keep_draft(shopper, form.draft())
    if layout.current().shop.sends_reminders:
        _watch(shopper, form)
    ways_out = {
        "cart": reverse("cart"),
        "sign_in": f"{reverse('account_login')}?next={request.path}",
    }
    if way_out := ways_out.get(request.POST.get("leave", "")):
        return redirect(way_out)
    code_form = codes.change_codes(request, data)
    # Only the button that says it pays carries the quote's fingerprint, which is for the old total.
    is_held = code_form.was_applied or code_form.bars_the_way
    agreed = None if is_held else request.POST.get("agreed")
    if agreed and (done := submit(request, form, partial(_place, request, form, is_sound, agreed))):
        return gateway.from_checkout(request, Order.objects.get(pk=done.pk or 0))

    quote, payable = _checked_quote(shopper, form) if form.is_bound else _first_quote(shopper, form)
    if not (form.is_bound or payable or form.is_new_address):
        # The default choices are refused. Taking them as made shows why.
        form = CheckoutForm.resumed({"payment": form.initial.get("payment", "")}, shopper.user)
        quote, payable = _checked_quote(shopper, form)
    payable &= is_sound
    summary = describe_quote(quote) if quote else describe_cart(shopper)
    is_pressed = request.method == "POST" and not (
        is_background(request) or codes.is_pressed(request)
    )
    if not summary["lines"]:
        if is_pressed:
            messages.warning(request, _("Your cart is empty, so there is nothing to check out."))
        return redirect("cart")
    seen = _seen(request, form, summary, quote, chose)
    if is_pressed and payable and not (form.errors or seen.news or code_form.bars_the_way):
        # The draft fills the page in, and Back can return to it without sending anything.
        return redirect(f"{request.path}#summary")
    is_pickup = bool(quote and quote.bill.rate and quote.bill.rate.pickup)
    if quote:
        form.offer_shipping(quote.bill.rates, quote.bill.rate)
        form.word_for_pickup(is_pickup)
    elif isinstance(form.refusal, service.PickupOnly):
        form.offer_shipping(form.refusal.rates, None)
    parts = [form, *sections]
    context = {
        "form": form,
        "sections": sections,
        "code_form": code_form,
        "cart_count": sum(line["quantity"] for line in summary["lines"]),
        "missing": [] if is_pressed else [name for each in parts for name in each.excuse_blanks()],
        "faults": _faults(parts, summary),
        "seen": seen,
        "ways_out": ways_out,
        "summary": QuoteSerializer(summary).data if quote else summary,
        "is_quoted": quote is not None,
        "is_pickup": is_pickup,
        "is_covered": quote and quote.is_covered,
        "agreed": quote.fingerprint if quote and payable else "",
        "pay_words": quote and _pay_words(quote),
    }
    return render(request, "storefront/checkout.html", context)


def _watch(shopper: Shopper, form: CheckoutForm) -> None:
    email = shopper.user.email if shopper.user else ""
    if not email and form.is_bound and "email" not in form.errors:
        email = form.cleaned_data.get("email", "")
    reminders.watch(shopper, email, is_ticked=bool(form["marketing"].data))


def _pay_words(quote: Quote) -> str:
    """The button says that the order must be paid for, and when."""
    if quote.is_covered:
        return _("Place order and pay by gift card")
    if not (quote.source and quote.source.gateway.kind == Kind.CASH_ON_DELIVERY):
        rest = quote.bill.total - quote.from_gift_cards
        return _("Place order and pay %(total)s") % {"total": money.display(rest)}
    if quote.bill.rate and quote.bill.rate.pickup:
        return _("Place order, pay %s at pick-up") % money.display(quote.to_pay)
    return _("Place order, pay %s on delivery") % money.display(quote.to_pay)


def _form(request: HttpRequest, data: QueryDict | None, shopper: Shopper) -> CheckoutForm:
    if request.method == "POST":
        return CheckoutForm(data, shopper.user)
    if data:
        carts.keep_draft(shopper, CheckoutForm(data, shopper.user).draft())
    if not (draft := carts.draft(shopper)):
        return CheckoutForm(None, shopper.user)
    form = CheckoutForm.resumed(draft, shopper.user)
    form.is_unsent = bool(data)
    return form


def _seen(
    request: HttpRequest,
    form: CheckoutForm,
    summary: dict[str, Any],
    quote: Quote | None,
    chose: bool,
) -> Seen:
    """`chose` says that the shopper has just changed a section, and so perhaps a fee."""
    now = Seen.of(summary)
    if quote and quote.bill.rate:
        now = replace(
            now,
            place=f"{quote.address.country} {quote.address.region}",
            rates={str(rate.id): (rate.name, rate.price) for rate in quote.bill.rates},
            rate=str(quote.bill.rate.id),
        )
    if not (before := Seen.sent_with(request)):
        return now
    if chose:
        before = before.with_fees_of(now)
    if codes.is_pressed(request):
        before = replace(before, coupons=now.coupons, total=now.total)
    return now.telling(before.news + before.changes(now, form.data.get("shipping_method", "")))


def _faults(parts: list[CheckoutPart], summary: dict[str, Any]) -> list[str]:
    """All that stands in the way. A quote is refused for the first thing only."""
    said = [fault for each in parts for fault in each.faults()]
    problems = [line["problem"] for line in summary["lines"] if "problem" in line]
    problems += [card["problem"] for card in summary.get("gift_cards", ()) if "problem" in card]
    problems += [coupon["reason"] for coupon in summary["refused_coupons"]]
    return said + [each for each in problems if not any(each in fault for fault in said)]


def _place(
    request: HttpRequest, form: CheckoutForm, is_sound: bool, agreed: str, shopper: Shopper
) -> Order:
    # Checked here, since a repeat must show its order whatever the sections now say.
    if not is_sound:
        raise Unfit
    choices = form.choices()
    via = attribution.of(request, Order.Channel.PAGE)
    order = _with_shipping(partial(service.place, shopper, agreed=agreed, via=via), choices)
    if form.cleaned_data["marketing"]:
        marketing.agree_at_checkout(shopper.user, order.email, order.created)
    if shopper.user and choices.new_address and form.cleaned_data["keep_address"]:
        # A full address book is no reason to refuse an order.
        with suppress(ShopError):
            accounts.save_address(shopper.user, choices.new_address)
    return order


def _first_quote(shopper: Shopper, form: CheckoutForm) -> tuple[Quote | None, bool]:
    """For the default address and the likeliest way to pay."""
    quote = None
    with suppress(ShopError):
        quote = service.quote(shopper, Choices())
        way = form.initial["payment"] = (
            Kind.GIFT_CARD if quote.is_covered else form.likeliest(quote.to_pay)
        )
        return service.quote(shopper, Choices(**form.paying(way))), way is not None
    return quote, False


def _checked_quote(shopper: Shopper, form: CheckoutForm) -> tuple[Quote | None, bool]:
    """The quote, and whether it can be paid. If the payment is refused, the sums still show."""
    is_complete = form.is_filled_in
    if not (is_complete or form.has_address):
        return None, False
    quote, choices = partial(service.quote, shopper), form.choices()
    unpaid = replace(choices, payment=None, saved_method=None, from_deposit=0)
    with refusals_on(form):
        return _with_shipping(quote, choices if is_complete else unpaid), is_complete
    with suppress(ShopError):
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
