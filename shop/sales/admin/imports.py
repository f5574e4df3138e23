"""Importing a product file: upload, preview, progress."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from shop.core import badges
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.errors import Invalid
from shop.core.sheets import Finding
from shop.sales.importing import Settings, uploads
from shop.sales.models import ImportJob

Status = ImportJob.Status

PERMISSION = "sales.import_products"

_ENCODINGS = [
    ("", _("Detect: UTF-8, UTF-16 or Western European")),
    ("cp1250", _("Central European (Windows-1250)")),
    ("cp1251", _("Cyrillic (Windows-1251)")),
    ("cp1252", _("Western European (Windows-1252)")),
    ("cp1253", _("Greek (Windows-1253)")),
    ("cp1254", _("Turkish (Windows-1254)")),
    ("cp1255", _("Hebrew (Windows-1255)")),
    ("cp1256", _("Arabic (Windows-1256)")),
    ("cp1257", _("Baltic (Windows-1257)")),
    ("cp874", _("Thai (Windows-874)")),
    ("cp932", _("Japanese (Shift JIS)")),
    ("gb18030", _("Simplified Chinese (GB 18030)")),
    ("cp950", _("Traditional Chinese (Big5)")),
    ("cp949", _("Korean (EUC-KR)")),
    ("mac_roman", _("Western European (Mac)")),
]
#: The colours of an order's statuses, for those of an import.
_LIKE: dict[str, str] = {
    **dict.fromkeys([Status.CHECKING, Status.STARTING, Status.WRITING], "preparing"),
    **dict.fromkeys([Status.FAULTY, Status.FAILED], "failed"),
    Status.READY: "pending",
    Status.DONE: "succeeded",
}
#: The importer's messages name the command's options.
_OPTIONS = {
    "--update-stock": "update_stock",
    "--replace": "replace",
    "--decimal": "decimal",
    "--dates": "date_order",
}


class ChoicesForm(ActionForm):
    update_stock = forms.BooleanField(
        label=_("Update stock"),
        required=False,
        help_text=_("Also set the stock of variants that the shop already has."),
    )
    replace = forms.BooleanField(
        label=_("Replace"),
        required=False,
        help_text=_(
            "Make each product in the file just as the file has it. Blank cells clear values, and "
            "variants that it does not list go off sale."
        ),
    )
    decimal = forms.ChoiceField(
        label=_("Decimal mark"),
        required=False,
        choices=[("", _("Detect")), (".", _("Point: 1,234.50")), (",", _("Comma: 1.234,50"))],
    )
    date_order = forms.ChoiceField(
        label=_("Dates"),
        required=False,
        choices=[
            ("", _("Detect")),
            ("dmy", _("Day first: 31/12/2030")),
            ("mdy", _("Month first: 12/31/2030")),
        ],
    )
    encoding = forms.ChoiceField(label=_("Encoding"), required=False, choices=_ENCODINGS)

    def prepare(self) -> None:
        self.initial = self.row.choices if self.row else {}


class UploadForm(ChoicesForm):
    file = forms.FileField(
        label=_("CSV file"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt", "class": "bo-file"}),
    )


class StartForm(ActionForm):
    seen = forms.IntegerField(widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.initial = {"seen": self.row.check_number}


def _settings(values: dict[str, Any]) -> Settings:
    named = {name: values[name] or None for name in ("encoding", "decimal", "date_order")}
    return Settings(values["update_stock"], replace=values["replace"], **named)


def _start(job: ImportJob, values: dict[str, Any], by: object) -> list[str]:
    uploads.confirm(job.pk, values["seen"])
    return [str(_("The import has started. You can leave this page."))]


def _check_again(job: ImportJob, values: dict[str, Any], by: object) -> list[str]:
    uploads.check_again(job.pk, _settings(values))
    return [str(_("The choices are changed."))]


def _stop(job: ImportJob, values: dict[str, Any], by: object) -> list[str]:
    uploads.stop(job.pk)
    return [str(_("The import is stopped."))]


# Its form is in the preview, where it carries the number of the check that is shown.
START = RowAction("start", _("Import"), PERMISSION, _start, StartForm, lambda job: False)
CHOOSE = RowAction(
    "choose", _("Change choices"), PERMISSION, _check_again, ChoicesForm, lambda job: job.is_waiting
)
DISCARD = RowAction(
    "discard", _("Discard"), PERMISSION, _stop, when=lambda job: job.is_waiting, style="danger"
)
STOP = replace(DISCARD, name="stop", title=_("Stop"), when=lambda job: job.is_running)


@admin.register(ImportJob)
class ImportAdmin(ReadOnly, ShopAdmin):
    list_display = ["name", "state", "outcome", "created", "by"]
    list_select_related = ["by"]
    list_before_template = "admin/sales/import_tools.html"
    row_actions = [START, CHOOSE, DISCARD, STOP]
    page = "admin/sales/import.html"

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(PERMISSION) and self.has_view_permission(request)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = UploadForm(None, request.POST if request.method == "POST" else None)
        form.files = request.FILES
        if form.is_valid():
            try:
                values = form.cleaned_data
                job = uploads.upload(values["file"], _settings(values), request.user)
                return redirect("admin:sales_importjob_change", job.pk)
            except Invalid as refusal:
                form.add_error(refusal.field, refusal.message)
        context = self.admin_site.each_context(request) | {
            "title": _("Import products"),
            "opts": self.opts,
            "form": form,
            "limit": uploads.MAX_UPLOAD,
            "megabytes": uploads.MAX_UPLOAD // 2**20,
        }
        return TemplateResponse(request, "admin/sales/import_upload.html", context)

    def page_context(self, request: HttpRequest, row: ImportJob) -> dict[str, Any]:
        products = row.report.get("products", {})
        return {
            "job": row,
            "state": self.state(row),
            "report": row.report,
            "may_import": self.has_add_permission(request),
            "to_write": products.get("new", 0) + products.get("changed", 0),
            "start_url": START.url(row),
            "once": uuid4().hex,
        } | {
            sort: list(map(_in_admin_words, row.report.get(sort, ())))
            for sort in ("faults", "skipped", "notes")
        }

    @admin.display(description=_("status"), ordering="status")
    def state(self, job: ImportJob) -> str:
        return status_badge(job.status, job.get_status_display())

    @admin.display(description=_("products"))
    def outcome(self, job: ImportJob) -> str:
        if job.status in (Status.READY, Status.DONE):
            return str(_("%(new)d new, %(changed)d changed") % job.report["products"])
        if job.size and job.status not in (Status.CHECKING, Status.STARTING):
            return str(_("%(done)d of %(size)d written") % {"done": job.done, "size": job.size})
        return "-"


def status_badge(status: str, words: str) -> str:
    return badges.badge(_LIKE.get(status, ""), words)


def _in_admin_words(stored: dict[str, Any]) -> Finding:
    finding = Finding(**stored)
    for option, field in _OPTIONS.items():
        label = ChoicesForm.base_fields[field].label
        finding.message = finding.message.replace(option, f"“{label}”")
    return finding
