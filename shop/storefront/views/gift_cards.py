"""Checking a gift card, and moving it into the deposit. A code is never put in an address."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.accounts.shopper import Shopper
from shop.core import money
from shop.deposits.models import Entry
from shop.giftcards import services
from shop.storefront.forms.base import Form
from shop.storefront.pages import personal
from shop.storefront.submissions import posted, refusals_on, submit


class GiftCardForm(Form):
    code = forms.CharField(label=gettext_lazy("Gift card code"), max_length=60)
    code.widget.attrs.update(autocomplete="off", autocapitalize="characters", spellcheck="false")


@personal
def gift_card(request: HttpRequest) -> HttpResponse:
    shopper, form, card = Shopper.of(request), GiftCardForm(posted(request)), None
    if (user := shopper.user) and "redeem" in request.POST:
        done = submit(request, form, lambda _who: services.redeem(user, form.cleaned_data["code"]))
        if done:
            amount = money.display(Entry.objects.get(pk=done.pk or 0).amount)
            messages.success(request, _("We have added %s to your deposit.") % amount)
            return redirect("deposit")
    elif request.method == "POST" and form.is_valid():
        with refusals_on(form):
            card = services.find(shopper, form.cleaned_data["code"]).card
    context = {"form": form, "card": card, "problem": card and services.obstacle(card)}
    return render(request, "storefront/gift_card.html", context)
