"""allauth's page for an account's email addresses, under the shop's rule for the main one."""

from allauth.account import views
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from shop.accounts import emails
from shop.accounts.models import User
from shop.core.errors import ShopError
from shop.storefront.pages import for_customers


@for_customers
def manage(request: HttpRequest, user: User) -> HttpResponse:
    if "action_primary" in request.POST and (email := request.POST.get("email", "").strip()):
        try:
            emails.require_fit_for_main(user, email)
        except ShopError as refusal:
            messages.error(request, refusal.message)
            return redirect("account_email")
    response: HttpResponse = views.email(request)
    return response
