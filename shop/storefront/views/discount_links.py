"""`/discount/CODE?redirect=/path`, as Shopify writes it."""

from urllib.parse import urlsplit, urlunsplit

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from shop.carts import coupons, links
from shop.core.errors import NotFound, ShopError
from shop.storefront.pages import is_opened, personal
from shop.storefront.submissions import remembered

LONGEST_ADDRESS = 2000


@personal
def open_link(request: HttpRequest, code: str) -> HttpResponse:
    onward = HttpResponseRedirect(_onward(request))
    if not is_opened(request):
        return onward
    try:
        with remembered(request) as shopper:
            links.OPENINGS.spend(shopper.origin)
            coupon = coupons.follow_link(shopper, "".join(filter(str.isprintable, code)))
    except NotFound:
        # Without the code, which would let anyone put their own words on the shop's page.
        messages.warning(request, _("Sorry, the discount in that link is not available."))
    except ShopError as refusal:
        messages.warning(request, refusal.message)
    else:
        words = _("%(code)s: %(summary)s. We’ll apply it as soon as your cart qualifies.")
        messages.success(request, words % {"code": coupon, "summary": coupon.summary})
    return onward


def _onward(request: HttpRequest) -> str:
    """A page of this shop, with the link's other parameters, such as a campaign's."""
    others = request.GET.copy()
    wanted = others.pop("redirect", [""])[-1].strip()
    if not (wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, request.get_host())):
        wanted = "/"
    parts = urlsplit(wanted)
    query = "&".join(filter(None, [parts.query, others.urlencode()]))
    address = urlunsplit(("", "", "/" + parts.path.lstrip("/\\"), query, parts.fragment))
    return address if len(iri_to_uri(address)) <= LONGEST_ADDRESS else "/"
