"""Moving in: upload, preview, progress."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from shop.core.admin_actions import RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.core.errors import Invalid
from shop.core.sheets import Finding
from shop.imports import uploads
from shop.imports.importer import registry
from shop.imports.models import Upload
from shop.sales.admin.imports import UploadForm, status_badge
from shop.sales.importing.uploads import MAX_UPLOAD

Status = Upload.Status

PERMISSION = "imports.move_in"


class FileForm(forms.Form):
    file = UploadForm.base_fields["file"]


def _start(upload: Upload, values: dict[str, Any], by: object) -> list[str]:
    uploads.confirm(upload.pk)
    return [str(_("The import has started. You can leave this page."))]


def _stop(upload: Upload, values: dict[str, Any], by: object) -> list[str]:
    uploads.stop(upload.pk)
    return [str(_("The import is stopped."))]


def _to_write(upload: Upload) -> bool:
    counts = upload.report.get("counts", {})
    return upload.status == Status.READY and bool(counts.get("new") or counts.get("changed"))


START = RowAction("start", _("Import"), PERMISSION, _start, when=_to_write, style="primary")
STOP = RowAction(
    "stop", _("Stop"), PERMISSION, _stop, when=lambda upload: upload.is_running, style="danger"
)
DISCARD = replace(
    STOP, name="discard", title=_("Discard"), when=lambda upload: upload.status == Status.READY
)


@admin.register(Upload)
class UploadAdmin(ReadOnly, ShopAdmin):
    list_display = ["name", "holds", "state", "created", "by"]
    list_select_related = ["by"]
    list_before_template = "admin/imports/kinds.html"
    row_actions = [START, DISCARD, STOP]
    page = "admin/imports/upload.html"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(PERMISSION) or super().has_view_permission(request, obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.upload_view)
        return [path("new/<slug:kind>/", view, name="imports_upload_new"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        kinds = [(name, each.title, each.intro) for name, each in registry.items()]
        return super().changelist_view(request, {"kinds": kinds} | (extra_context or {}))

    def upload_view(self, request: HttpRequest, kind: str) -> HttpResponse:
        if not request.user.has_perm(PERMISSION):
            raise PermissionDenied
        if not (importer := registry.get(kind)):
            raise Http404
        form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
        if form.is_valid():
            try:
                upload = uploads.receive(kind, form.cleaned_data["file"], request.user)
                return redirect("admin:imports_upload_change", upload.pk)
            except Invalid as refusal:
                form.add_error(refusal.field, refusal.message)
        context = self.admin_site.each_context(request) | {
            "title": importer.title,
            "intro": importer.intro,
            "opts": self.opts,
            "form": form,
            "limit": MAX_UPLOAD,
            "megabytes": MAX_UPLOAD // 2**20,
        }
        return TemplateResponse(request, "admin/imports/new.html", context)

    def page_context(self, request: HttpRequest, row: Upload) -> dict[str, Any]:
        expected = row.report.get("counts", {})
        counts = expected if row.status == Status.READY else row.written
        return {
            "upload": row,
            "state": self.state(row),
            "holds": self.holds(row),
            "shown_at": registry[row.kind].shown_at,
            "to_write": _to_write(row),
            "counts": counts | {"skipped": expected.get("skipped", 0)},
        } | {
            sort: [Finding(**each) for each in row.report.get(sort, ())]
            for sort in ("faults", "skipped", "notes")
        }

    @admin.display(description=_("contents"), ordering="kind")
    def holds(self, upload: Upload) -> str:
        return str(registry[upload.kind].title)

    @admin.display(description=_("status"), ordering="status")
    def state(self, upload: Upload) -> str:
        return status_badge(upload.status, upload.get_status_display())
