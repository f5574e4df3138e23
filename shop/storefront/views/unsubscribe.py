"""The way out of marketing email, for a person and for their mail program (RFC 8058)."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from shop.accounts import marketing
from shop.storefront.pages import public


@csrf_exempt  # A mail service posts with no cookie. The address itself is the secret.
@public
def page(request: HttpRequest, token: str) -> HttpResponse:
    """Opening it changes nothing, since mail scanners open links. A post must not redirect."""
    email = marketing.address_in(token)
    if email and request.method == "POST":
        marketing.record(email, False, marketing.Source.UNSUBSCRIBE)
    context = {"email": email if marketing.accepts(email) else ""}
    return render(request, "storefront/unsubscribe.html", context)
