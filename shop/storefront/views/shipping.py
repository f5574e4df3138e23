"""What shipping costs to a place, for the cart if there is one."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from shop.accounts.shopper import Shopper
from shop.carts import contents
from shop.core import callouts
from shop.pricing import estimates
from shop.pricing.lines import Bill
from shop.pricing.policies import Place
from shop.representations.shipping import describe_estimate
from shop.storefront.forms.shipping import PlaceForm
from shop.storefront.pages import personal
from shop.storefront.submissions import refusals_on


@personal
@callouts.remembering()
def estimate(request: HttpRequest) -> HttpResponse:
    shopper, form = Shopper.of(request), PlaceForm(request.GET or None)
    cart, found = contents.read(shopper), None
    if not form.is_bound or form.is_valid():
        with refusals_on(form):
            place = estimates.place_asked(shopper.user, *form.place)
            found = _for_cart(shopper, cart, place)
    context = {"form": form, "estimate": found, "has_cart": bool(cart.lines)}
    return render(request, "storefront/shipping.html", context)


def _for_cart(shopper: Shopper, cart: contents.Contents, place: Place | None) -> dict[str, Any]:
    bill = cart.bill()
    found = estimates.estimate(place, shopper.user, bill.goods, cart.metadata)
    return describe_estimate(found, bill.spend if cart.lines else None)


def likeliest(shopper: Shopper, bill: Bill) -> dict[str, Any] | None:
    """The cheapest delivery to the customer, or else in the shop's first zone.

    A policy of the shop's own may call a service, which is not worth it for each sight of a cart.
    """
    if not (any(item.ships for item in bill.goods) and estimates.uses_table()):
        return None
    place = estimates.place_asked(shopper.user, "", "", "")
    found = estimates.estimate(place, shopper.user, bill.goods)
    rows = describe_estimate(found, bill.spend)["results"]
    return next((each for each in rows if "pickup" not in each), None)
