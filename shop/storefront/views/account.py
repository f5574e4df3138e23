"""A customer's own pages."""

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from shop.accounts import emails, marketing, tokens
from shop.accounts import services as accounts
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.deposits import services as deposits
from shop.deposits.models import Entry
from shop.payments import charges, sources
from shop.payments.models import Payment, Status
from shop.representations.order_lists import listed
from shop.representations.orders import OrderSummarySerializer
from shop.representations.payments import PaymentSerializer
from shop.reviews import favourites
from shop.storefront import gateway
from shop.storefront.forms.account import AddressForm, NameForm, TokenForm
from shop.storefront.forms.paying import TopUpForm
from shop.storefront.pages import PAGE_SIZE, ListPage, for_customers, page_number, paginate
from shop.storefront.submissions import once, posted, submit
from shop.storefront.unsent import is_background

RECENT_ORDERS = 3


@for_customers
def overview(request: HttpRequest, user: User) -> HttpResponse:
    if "marketing" in request.POST:
        return _choose_marketing(request, user)
    form = NameForm(posted(request), initial={"name": user.name})
    me = User.objects.filter(pk=user.pk)
    if submit(request, form, lambda _shopper: me.update(**form.cleaned_data)):
        messages.success(request, _("Your name is saved."))
        return redirect("account")
    recent = listed(Shopper(user))[:RECENT_ORDERS]
    context = {
        "form": form,
        "orders": OrderSummarySerializer(recent, many=True).data,
        "balance": deposits.balance(user),
        "address": user.addresses.first(),
        "accepts_marketing": marketing.accepts(user.email),
        "is_verified": user.email in emails.verified(user),
    }
    return render(request, "storefront/account/overview.html", context)


def _choose_marketing(request: HttpRequest, user: User) -> HttpResponse:
    given = request.POST["marketing"] == "yes"
    marketing.record(user.email, given, marketing.Source.ACCOUNT)
    said = _("We will email you our news and offers."), _("We will email you no news or offers.")
    messages.success(request, said[not given])
    return redirect("account")


@for_customers
def addresses(request: HttpRequest, user: User) -> HttpResponse:
    return render(request, "storefront/account/addresses.html", {"book": user.addresses.all()})


@for_customers
def address(request: HttpRequest, user: User, pk: int | None = None) -> HttpResponse:
    if pk and request.method == "POST" and not user.addresses.filter(pk=pk).exists():
        form = AddressForm(request.POST)
        form.add_error(None, _("That address has been deleted. Save this as a new one."))
        context = {"form": form, "is_new": True}
        return render(request, "storefront/account/address.html", context, status=404)
    initial = {"name": user.name} if pk is None else model_to_dict(accounts.find_address(user, pk))
    form = AddressForm(posted(request), initial=initial)
    if is_background(request):
        # Another country was chosen, and the page wants its fields.
        form.errors.clear()
    elif submit(request, form, lambda _shopper: accounts.save_address(user, form.cleaned_data, pk)):
        messages.success(request, _("The address is saved."))
        return redirect("checkout" if request.GET.get("next") == "/checkout/" else "addresses")
    return render(request, "storefront/account/address.html", {"form": form, "is_new": pk is None})


@for_customers
@require_POST
def delete_address(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    once(request, lambda _shopper: accounts.delete_address(user, pk))
    messages.success(request, _("The address is deleted."))
    return redirect("addresses")


@for_customers
def deposit(request: HttpRequest, user: User) -> HttpResponse:
    form = TopUpForm(posted(request), user)

    def top_up(_shopper: Shopper) -> Payment:
        return deposits.top_up(user, form.cleaned_data["amount"], form.chosen_source())

    top_ups = charges.of(deposits.TOP_UP, user.pk)
    if done := submit(request, form, top_up):
        return gateway.onward(top_ups.filter(pk=done.pk or 0), request.path)
    gateway.look_up(top_ups)
    shown = list(top_ups.filter(status=Status.PENDING).prefetch_related("refunds"))
    if (latest := top_ups.last()) and latest.status == Status.FAILED:
        shown.append(latest)
    context = {
        "form": form,
        "balance": deposits.balance(user),
        "top_ups": PaymentSerializer(shown, many=True).data,
        "page_obj": paginate(request, Entry.objects.filter(deposit=user.pk)),
    }
    return render(request, "storefront/account/deposit.html", context)


@for_customers
@require_POST
def cancel_top_up(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    once(request, lambda _shopper: deposits.cancel_top_up(user, pk))
    messages.success(request, _("The top-up is cancelled."))
    return redirect("deposit")


@for_customers
def favourite_list(request: HttpRequest, user: User) -> HttpResponse:
    number = page_number(request)
    page = favourites.listed(user, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    context = {"page_obj": ListPage(page.rows, number, page.has_next)}
    return render(request, "storefront/account/favourites.html", context)


@for_customers
@require_POST
def delete_favourite(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    once(request, lambda _shopper: favourites.remove(user, pk))
    return redirect("favourites")


@for_customers
def payment_methods(request: HttpRequest, user: User) -> HttpResponse:
    context = {"methods": sources.saved_methods(user)}
    return render(request, "storefront/account/payment_methods.html", context)


@for_customers
@require_POST
def delete_payment_method(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    once(request, lambda _shopper: sources.remove_saved_method(user, pk))
    messages.success(request, _("The payment method is removed."))
    return redirect("payment_methods")


@for_customers
def token_list(request: HttpRequest, user: User) -> HttpResponse:
    """A new token is shown in the answer to its form, and is kept nowhere."""
    form, made = TokenForm(posted(request)), []
    if submit(request, form, lambda _shopper: made.append(tokens.issue(user, **form.cleaned_data))):
        if not made:
            lost = _("That token was made already, and cannot be shown again. Make a new one.")
            messages.warning(request, lost)
        form = TokenForm()
    context = {
        "form": form,
        "secret": made[0] if made else "",
        "page_obj": paginate(request, user.tokens.order_by("-pk")),
        "days": tokens.LIFETIME.days,
    }
    return render(request, "storefront/account/tokens.html", context)


@for_customers
@require_POST
def delete_token(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    user.tokens.filter(pk=pk).delete()
    messages.success(request, _("The token no longer works."))
    return redirect("tokens")
