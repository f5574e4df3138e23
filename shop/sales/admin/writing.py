"""The editor of descriptions, for any model's `RichTextField`, with pictures uploaded into it."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import HttpRequest, JsonResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminTextareaWidget

from shop.core.admin_forms.saving import SafeSaving
from shop.core.errors import Invalid
from shop.core.pictures.forms import PictureInput
from shop.jobs import services as jobs
from shop.sales import descriptions
from shop.sales.models.fields import RichTextField, store_picture
from shop.sales.pictures import files

MAX_CHARACTERS = 100_000
#: How long an uploaded picture waits for its text to be saved.
UNSAVED_KEPT = timedelta(days=7)


def _as_html(text: str) -> str:
    descriptions.check(text)
    return descriptions.from_typed(text)


class Editor(UnfoldAdminTextareaWidget):
    def get_context(self, name: str, value: Any, attrs: Any) -> Any:
        context = super().get_context(name, value, attrs)
        # Without it, the text stays in its plain box.
        with suppress(Invalid):
            context["widget"]["attrs"]["data-html"] = _as_html(value or "")
        return context


class RichTextInput(forms.CharField):
    def clean(self, value: Any) -> str:
        try:
            return _as_html(super().clean(value))
        except Invalid as refusal:
            raise forms.ValidationError(refusal.message, refusal.code) from None


class Writing(SafeSaving):
    change_form_before_template = "admin/sales/editor.html"
    warn_unsaved_form = True

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, RichTextField):
            editor = Editor({"data-pictures": reverse(f"admin:{self._upload_name}")})
            return db_field.formfield(
                form_class=RichTextInput, widget=editor, max_length=MAX_CHARACTERS
            )
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @property
    def _upload_name(self) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_picture"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.upload))
        return [path("picture/", view, name=self._upload_name), *super().get_urls()]

    def upload(self, request: HttpRequest) -> JsonResponse:
        if not (self.has_add_permission(request) or self.has_change_permission(request)):
            raise PermissionDenied
        try:
            name = store_picture(PictureInput().clean(request.FILES.get("picture")))
        except forms.ValidationError as refusal:
            return JsonResponse({"refusal": " ".join(refusal.messages)}, status=400)
        jobs.schedule(files.discard, name, at=timezone.now() + UNSAVED_KEPT)
        return JsonResponse({"url": default_storage.url(name)})
