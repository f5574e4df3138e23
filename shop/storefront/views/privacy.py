"""A customer's copy of their data, and the end of their account."""

from allauth.account.decorators import reauthentication_required
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.privacy import erasure
from shop.storefront.forms.account import DeleteAccountForm
from shop.storefront.pages import for_customers
from shop.storefront.submissions import posted, submit


@for_customers
def data(request: HttpRequest, user: User) -> HttpResponse:
    return render(request, "storefront/account/data.html", {"obstacle": erasure.obstacle(user)})


@for_customers
@reauthentication_required  # type: ignore[untyped-decorator]
def delete_account(request: HttpRequest, user: User) -> HttpResponse:
    form = DeleteAccountForm(posted(request))
    if submit(request, form, lambda _shopper: erasure.erase(user)):
        auth.logout(request)
        messages.success(request, _("Your account is deleted."))
        return redirect("home")
    return render(request, "storefront/account/delete.html", {"form": form})
