"""Where someone who was invited to the staff accepts."""

from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from shop.accounts import emails, invitations
from shop.core.errors import NotFound
from shop.storefront.forms.account import JoinForm
from shop.storefront.submissions import posted, refusals_on


@sensitive_post_parameters()
def join(request: HttpRequest, token: str) -> HttpResponse:
    try:
        invitation = invitations.find(token)
    except NotFound as gone:
        if not request.user.is_staff:
            messages.error(request, gone.message)
        return redirect("admin:index" if request.user.is_staff else "account_login")
    account = emails.owner(invitation.email)
    form = JoinForm(posted(request), initial={"name": account.name if account else ""})
    if account == request.user:
        del form.fields["password"]
    if request.method == "POST" and form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            auth.login(request, invitations.accept(token, given["name"], given.get("password")))
            messages.success(request, _("Welcome. You now work in this shop."))
            return redirect("admin:index")
    context = {"form": form, "invitation": invitation, "has_account": account is not None}
    return render(request, "storefront/account/join.html", context)
