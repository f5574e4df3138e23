"""Files chosen in a form that comes back. A browser empties a file field, so the server keeps them.

Beside the field stands a ticked box, whose name is the field's and the kept file's id.
"""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.core.models import KeptUpload

KEPT_FOR = timedelta(days=1)
_MARK = "-kept-"


class _Restored(SimpleUploadedFile):
    def __init__(self, kept: KeptUpload) -> None:
        super().__init__(kept.name, bytes(kept.content))
        self.id = kept.pk


def keep(user_id: Any, field: str, file: UploadedFile) -> str:
    """The name under which a form brings the file back."""
    if isinstance(file, _Restored):
        return f"{field}{_MARK}{file.id}"
    content = b"".join(file.chunks())
    kept = KeptUpload.objects.create(user_id=user_id, name=file.name or "", content=content)
    return f"{field}{_MARK}{kept.pk}"


def find(request: HttpRequest, token: str) -> KeptUpload | None:
    try:
        return KeptUpload.objects.filter(pk=UUID(token), user=request.user.pk).first()
    except ValueError:
        return None


def restore(request: HttpRequest) -> None:
    """Put the kept files among the request's own. One that is newly chosen takes their place."""
    lost = False
    for name, ticked in request.POST.items():
        field, mark, token = name.partition(_MARK)
        if mark and ticked and field not in request.FILES:
            if kept := find(request, token):
                request.FILES[field] = _Restored(kept)
            lost |= not kept
    if lost:
        raise Invalid("upload_gone", _("A file that you chose is no longer kept. Choose it again."))


def offer_again(request: HttpRequest, form: forms.ModelForm) -> None:
    """Keep the good files of a form that is about to be shown again."""
    for field in form:
        if isinstance(field.field, forms.FileField) and (file := form.files.get(field.html_name)):
            # Validation has put the upload on the row, whose preview would link to nothing.
            setattr(form.instance, field.name, form.initial.get(field.name))
            if not field.errors:
                name = keep(request.user.pk, field.html_name, file)
                field.field.widget = _WithKept(field.field.widget, name, file.name or "")


def forget_old() -> None:
    KeptUpload.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()


class _WithKept(forms.FileInput):
    def __init__(self, widget: forms.Widget, box: str, file_name: str) -> None:
        super().__init__()
        self.widget, self.box, self.file_name = widget, box, file_name

    def render(self, *args: Any, **kwargs: Any) -> Any:
        return format_html(
            '<div class="bo-kept">{}<label><input type="checkbox" name="{}" checked>{}</label>'
            "</div>",
            self.widget.render(*args, **kwargs),
            self.box,
            _("Upload %s when saving") % self.file_name,
        )
