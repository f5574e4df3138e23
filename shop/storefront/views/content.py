"""What the owner has written: the home page, their own pages, and the contact form."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from shop.content import contact, pages
from shop.content import home as sections
from shop.content.models import CONTACT
from shop.storefront import layout
from shop.storefront.forms.contact import ContactForm
from shop.storefront.pages import personal, public
from shop.storefront.submissions import posted, submit


@public
def home(request: HttpRequest) -> HttpResponse:
    parts = sections.with_products(layout.current().home)
    return render(request, "storefront/home.html", {"parts": parts})


@public
def page(request: HttpRequest, handle: str) -> HttpResponse:
    may_preview = request.user.is_staff and request.user.has_perm("content.view_page")
    found = pages.find(handle, drafts_too=may_preview)
    return render(request, "storefront/page.html", {"page": found})


@personal
def contact_us(request: HttpRequest) -> HttpResponse:
    form = ContactForm(posted(request), is_guest=not request.user.is_authenticated)

    def send(_shopper: object) -> None:
        given = form.cleaned_data
        contact.send(request, given.get("name", ""), given.get("email", ""), given["message"])

    if submit(request, form, send):
        messages.success(request, _("Thank you. We have your message, and will answer by email."))
        return redirect("contact")
    context = {"form": form, "page": pages.published().filter(handle=CONTACT).first()}
    return render(request, "storefront/contact.html", context)


@require_safe
def favicon(request: HttpRequest) -> HttpResponse:
    """For those who ask at the usual address, as a browser does beside a PDF."""
    own = layout.current().look.favicon
    return redirect(own.url if own else static("storefront/favicon.svg"))
