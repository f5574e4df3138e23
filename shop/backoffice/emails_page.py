"""The admin's page of emails: each one as a customer gets it, and the checkout reminder."""

from typing import cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from shop.accounts import marketing
from shop.accounts.models import User
from shop.backoffice import email_samples
from shop.backoffice.settings_page import PERMISSION
from shop.core.models import Shop
from shop.reminders import results
from shop.reminders import services as reminders


@admin.site.admin_view
def listing(request: HttpRequest) -> HttpResponse:
    _require_permission(request)
    if request.method == "POST":
        reminders.switch(is_on := request.POST.get("reminders") == "on")
        messages.success(request, _("Reminders are on.") if is_on else _("Reminders are off."))
        return redirect(request.path)
    context = {
        "title": _("Emails"),
        "groups": email_samples.groups(),
        "shop": Shop.current(),
        "results": results.results(),
        "subscribers": marketing.subscribers().count(),
        "hours": reminders.WAIT.seconds // 3600,
        "days": reminders.KEPT.days,
        "days_credited": results.CREDITED_FOR.days,
    }
    context |= admin.site.each_context(request)
    return TemplateResponse(request, "admin/emails/list.html", context)


@admin.site.admin_view
def preview(request: HttpRequest, key: str) -> HttpResponse:
    _require_permission(request)
    samples = {each.key: each for group in email_samples.groups().values() for each in group}
    if key not in samples:
        raise Http404
    to = cast(User, request.user).email
    message = samples[key].message(to)
    if request.method == "POST":
        message.subject = _("Test: %s") % message.subject
        if message.send():
            words = _("A test is on its way to %s. If it does not come, look under Failing work.")
            messages.success(request, words % to)
        else:
            messages.warning(request, _("The shop has no mail server yet, so nothing was sent."))
        return redirect(request.path)
    context = {"title": samples[key].title, "email": message, "html": message.alternatives[0][0]}
    context |= admin.site.each_context(request)
    return TemplateResponse(request, "admin/emails/preview.html", context)


def _require_permission(request: HttpRequest) -> None:
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
