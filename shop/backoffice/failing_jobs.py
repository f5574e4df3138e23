"""The admin's list of the jobs that have failed, in a merchant's words."""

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

#: By the start of the path of a job's function. The first that fits is taken.
TITLES = {
    "shop.payments.refunds.": _("Sending a refund"),
    "shop.payments.sources.": _("Removing a saved card"),
    "shop.payments.": _("Checking a payment"),
    "shop.orders.closing.": _("Closing an unpaid order"),
    "shop.orders.gift_cards.": _("Following a dispute to its gift cards"),
    "shop.orders.lapsing.": _("Undoing an unpaid change"),
    "shop.orders.refund_accounts.": _("Forgetting a refund's bank account"),
    "shop.sales.importing.": _("Importing products"),
    "shop.sales.pictures.": _("Working on pictures"),
    "shop.sales.index.": _("Updating the search"),
    "shop.sales.search.": _("Updating the search"),
    "shop.webhooks.": _("Sending webhooks"),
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


def email_in(job: Job) -> Email | None:
    match job.task, job.arguments:
        case "shop.jobs.mail.deliver", [to, subject, _body, ["orders.order", order], *_rest]:
            return Email(subject, to, order)
        case "shop.jobs.mail.deliver", [to, subject, *_rest]:
            return Email(subject, to)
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


def news_in(job: Job) -> News | None:
    match job.task, job.arguments:
        case "shop.orders.signals.deliver", [signal, receiver, ids]:
            app = apps.get_containing_app_config(receiver)
            return News(NEWS[signal] % (app.verbose_name if app else receiver), ids["order"])
    return None


def _retry(job: Job, values: dict[str, Any], by: object) -> list[str]:
    jobs.retry(job)
    return [str(_("It will be tried again within a few minutes."))]


def _dismiss(job: Job, values: dict[str, Any], by: object) -> list[str]:
    if not Job.objects.filter(pk=job.pk, due=None).delete()[0]:
        raise ShopError("still_due", _("Only work that was given up can be dismissed."))
    return [str(_("It is dismissed, and will not be sent."))]


@admin.register(Job)
class FailingJobAdmin(ReadOnly, ShopAdmin):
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
            when=lambda job: job.due is None,
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return jobs.failing()

    def act(self, request: HttpRequest, pk: int, name: str) -> HttpResponse:
        """Leads back to the list, since the row goes once it is dismissed or done."""
        response = super().act(request, pk, name)
        return redirect("admin:jobs_job_changelist") if request.method == "POST" else response

    @admin.display(description=_("what"))
    def what(self, job: Job) -> str:
        if email := email_in(job):
            return _("Email: %s") % email.subject
        if news := news_in(job):
            return news.title
        titles = (title for start, title in TITLES.items() if job.task.startswith(start))
        return str(next(titles, job.task))

    @admin.display(description=_("recipient"))
    def recipient(self, job: Job) -> str:
        email = email_in(job)
        return (", ".join(email.to) or str(_("Staff"))) if email else "-"

    @admin.display(description=_("order"))
    def order(self, job: Job) -> str:
        if not ((about := email_in(job) or news_in(job)) and about.order):
            return "-"
        page = reverse("admin:orders_order_change", args=[about.order])
        return format_html('<a class="text-link" href="{}">{}</a>', page, about.order)

    @admin.display(description=_("next try"), ordering="due")
    def next_try(self, job: Job) -> str:
        if job.due is None:
            return badge("failed", _("Given up"))
        return formats.localize(timezone.localtime(job.due))

    @admin.display(description=_("last error"))
    def error(self, job: Job) -> str:
        said = truncatechars(job.last_error, 300)
        if job.due is None and email_in(job):
            return _("The mail server refused it: %s") % said
        causes = (cause for start, cause in CAUSES.items() if said.startswith(start))
        return f"{next(causes, '')} {said}".strip()
