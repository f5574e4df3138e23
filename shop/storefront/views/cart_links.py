"""A link that opens a filled cart."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from shop.carts import links
from shop.core.errors import ShopError
from shop.storefront.pages import is_opened, personal
from shop.storefront.submissions import remembered

#: Messages wait in a cookie or the session, and nobody reads two hundred.
MOST_NOTICES = 20
LONGEST_DISCOUNT = 500


@personal
def open_link(request: HttpRequest, items: str) -> HttpResponse:
    if not is_opened(request):
        return redirect("cart")
    typed = request.GET.get("discount", "")[:LONGEST_DISCOUNT].split(",")
    codes = [code for code in typed if code.strip() and code.isprintable()]
    try:
        quantities = links.read(items)
        with remembered(request) as shopper:
            notices = links.fill(shopper, quantities, codes)
    except ShopError as refusal:
        notices = [refusal.message]
    for notice in notices[:MOST_NOTICES]:
        messages.warning(request, notice)
    return redirect("cart")
