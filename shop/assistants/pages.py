"""Where a customer allows an assistant, and where they disconnect it."""

from csp.decorators import csp_replace
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from shop.accounts.models import User
from shop.assistants import addresses, connections, consent
from shop.assistants.models import WRITE
from shop.storefront.pages import for_customers, paginate


# A browser holds each redirect after a form to `form-action`, the assistant's own ones too.
@csp_replace({"form-action": None})
@for_customers
def authorize(request: HttpRequest, user: User) -> HttpResponse:
    """Always asks: anyone can register, so no address is trusted enough to be sent to unasked."""
    asked = consent.read(request, user)
    if request.method != "POST" or asked.fault:
        context = {"asked": asked, "writes": WRITE in asked.scopes}
        return render(
            request, "assistants/consent.html", context, status=400 if asked.fault else 200
        )
    if request.POST.get("verdict") != "allow":
        return HttpResponseRedirect(asked.refusal(), status=303)
    return HttpResponseRedirect(asked.allow(user, read_only=WRITE not in request.POST), status=303)


@for_customers
def connected(request: HttpRequest, user: User) -> HttpResponse:
    context = {
        "page_obj": paginate(request, connections.of(user)),
        "address": addresses.audience(request),
    }
    return render(request, "assistants/connected.html", context)


@for_customers
@require_POST
def disconnect(request: HttpRequest, user: User, pk: int) -> HttpResponse:
    connections.end(user, pk)
    messages.success(request, _("The assistant is disconnected."))
    return redirect("assistants")
