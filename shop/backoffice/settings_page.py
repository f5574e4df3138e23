"""All the settings on one page, and the dashboard's guide to those that are missing."""

from dataclasses import replace
from typing import Any, cast
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from shop.accounts.models import User
from shop.backoffice import setup
from shop.backoffice.admin import AREAS, SETTINGS, links_to
from shop.core.admin_actions import asked_way_back
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.jobs import mail

PERMISSION = "core.change_shop"


def guide(request: HttpRequest) -> dict[str, Any]:
    """For the dashboard. Empty once all is done."""
    if not request.user.has_perm(PERMISSION) or Shop.current().is_demo:
        return {}
    found = _context(request)
    left = [step for step in found["setup"] if not step.is_done]
    is_shut = any(step.stops_sales for step in left)
    done = len(found["setup"]) - len(left)
    return found | {"guide": {"done": done, "is_shut": is_shut}} if left else {}


@admin.site.admin_view
def page(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    if request.method == "POST":
        try:
            _act(request)
        except ShopError as refusal:
            messages.error(request, refusal.message)
        return redirect(asked_way_back(request) or request.path)
    context = admin.site.each_context(request) | _context(request)
    context |= {"title": _("Settings"), "pages": links_to(request, AREAS[SETTINGS])}
    return TemplateResponse(request, "admin/settings/page.html", context)


def _act(request: HttpRequest) -> None:
    if "test_mail" not in request.POST:
        setup.skip(request.POST.get("skip", ""))
        return
    to = cast(User, request.user).email
    mail.send(to, _("A test from your shop"), _("Your shop can send email."))
    words = _("A test is on its way to %s. If it does not come, look under Failing work.")
    messages.success(request, words % to)


def _context(request: HttpRequest) -> dict[str, Any]:
    def leading_back(link: setup.Link) -> setup.Link:
        url = urlsplit(link.url)
        query = "&".join(filter(None, [url.query, urlencode({"next": request.path})]))
        return replace(link, url=url._replace(query=query).geturl()) if link.is_form else link

    may = request.user.has_perm
    return {
        "setup": [
            replace(step, links=[leading_back(each) for each in step.links if may(each.permission)])
            for step in setup.steps()
        ],
        "currency": settings.SHOP_CURRENCY,
        "shop_url": settings.SHOP_URL,
    }
