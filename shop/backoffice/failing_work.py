"""The admin's list of due work that has failed, in a merchant's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import truncatechars
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from shop.core.admin_actions import RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.badges import badge
from shop.core.errors import ShopError
from shop.jobs import services as jobs
from shop.jobs.models import Job

#: By the start of a task's path. The first that fits is taken.
TITLES = {
    "shop.payments.refunds.": _("Sending a refund"),
    "shop.payments.sources.": _("Removing a saved card"),
    "shop.payments.": _("Checking a payment"),
    "shop.orders.": _("Closing an unpaid order"),
    "shop.sales.importing.": _("Importing products"),
    "shop.sales.pictures.": _("Working on pictures"),
    "shop.sales.index.": _("Updating the search"),
    "shop.sales.search.": _("Updating the search"),
    "shop.core.trigrams.": _("Updating the search"),
}
#: By the name of one of `shop.orders.signals`.
NEWS = {
    "order_placed": _("Telling %s that an order was placed"),
    "order_paid": _("Telling %s that an order was paid"),
    "order_shipped": _("Telling %s that a parcel was shipped"),
    "order_cancelled": _("Telling %s that an order was cancelled"),
    "order_refunded": _("Telling %s that a refund was sent"),
}
#: By the start of the stored error, which is the exception's `repr`.
CAUSES = {
    "SMTPAuthenticationError": _("The mail server refused the shop's password. Check EMAIL_URL."),
    "SMTPSenderRefused": _("The mail server refused the shop. Check EMAIL_FROM and EMAIL_URL."),
    "SMTP": _("The mail server did not take it."),
}


@dataclass(frozen=True)
class Email:
    subject: str
    #: Empty for a notice to staff, whose addresses are looked up at each try.
    to: Sequence[str] = ()
    order: int | None = None


def email_in(work: Job) -> Email | None:
    match work.task, work.arguments:
        case "shop.jobs.mail.deliver", [to, subject, _body, *rest]:
            return Email(subject, to, *rest[:1])
        case "shop.operations.backends.outbox.deliver", [fields, _subtype]:
            return Email(fields["subject"], fields["to"])
        case "shop.accounts.staff.deliver", [subject, *_rest]:
            return Email(subject)
    return None


@dataclass(frozen=True)
class News:
    """An order's signal, on its way to an app that listens."""

    title: str
    order: int


def news_in(work: Job) -> News | None:
    match work.task, work.arguments:
        case "shop.orders.signals.deliver", [signal, receiver, ids]:
            app = apps.get_containing_app_config(receiver)
            return News(NEWS[signal] % (app.verbose_name if app else receiver), ids["order"])
    return None


def _retry(work: Job, values: dict[str, Any], by: object) -> list[str]:
    jobs.retry(work)
    return [str(_("It will be tried again within a few minutes."))]


def _dismiss(work: Job, values: dict[str, Any], by: object) -> list[str]:
    if not Job.objects.filter(pk=work.pk, due=None).delete()[0]:
        raise ShopError("still_due", _("Only work that was given up can be dismissed."))
    return [str(_("It is dismissed, and will not be sent."))]


@admin.register(Job)
class FailingWorkAdmin(ReadOnly, ShopAdmin):
    """An email's text never shows: it can hold a guest's link."""

    list_display = ["what", "recipient", "order", "next_try", "error"]
    fields = [*list_display, "attempts"]
    ordering = ["-pk"]
    row_actions = [
        RowAction("retry", _("Try again soon"), "jobs.change_job", _retry),
        RowAction(
            "dismiss",
            _("Dismiss"),
            "jobs.change_job",
            _dismiss,
            when=lambda work: work.due is None,
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return Job.objects.filter(attempts__gt=0)

    def act(self, request: HttpRequest, pk: int, name: str) -> HttpResponse:
        """Leads back to the list, since the row goes once it is dismissed or done."""
        response = super().act(request, pk, name)
        return redirect("admin:jobs_job_changelist") if request.method == "POST" else response

    @admin.display(description=_("what"))
    def what(self, work: Job) -> str:
        if email := email_in(work):
            return _("Email: %s") % email.subject
        if news := news_in(work):
            return news.title
        titles = (title for start, title in TITLES.items() if work.task.startswith(start))
        return str(next(titles, work.task))

    @admin.display(description=_("recipient"))
    def recipient(self, work: Job) -> str:
        email = email_in(work)
        return (", ".join(email.to) or str(_("Staff"))) if email else "-"

    @admin.display(description=_("order"))
    def order(self, work: Job) -> str:
        if not ((about := email_in(work) or news_in(work)) and about.order):
            return "-"
        page = reverse("admin:orders_order_change", args=[about.order])
        return format_html('<a class="text-link" href="{}">{}</a>', page, about.order)

    @admin.display(description=_("next try"), ordering="due")
    def next_try(self, work: Job) -> str:
        if work.due is None:
            return badge("failed", _("Given up"))
        return formats.localize(timezone.localtime(work.due))

    @admin.display(description=_("last error"))
    def error(self, work: Job) -> str:
        said = truncatechars(work.last_error, 300)
        if work.due is None and email_in(work):
            return _("The mail server refused it: %s") % said
        causes = (cause for start, cause in CAUSES.items() if said.startswith(start))
        return f"{next(causes, '')} {said}".strip()
