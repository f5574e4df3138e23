from pathlib import PurePath
from typing import Any

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile

from shop.core.errors import Invalid
from shop.core.pictures import checks, metadata


class PictureInput(forms.FileField):
    """Cleans to a file that browsers draw, and that has no metadata."""

    def to_python(self, data: Any) -> Any:
        if (file := super().to_python(data)) is None:
            return None
        try:
            checks.check_upload(file)
            file.seek(0)
            content, suffix = metadata.strip(file.read())
        except Invalid as refusal:
            raise forms.ValidationError(refusal.message, refusal.code) from None
        # The name decides the type that the file is served as.
        return SimpleUploadedFile(PurePath(file.name or "").stem + suffix, content)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # Not every system counts HEIC among its pictures.
        return super().widget_attrs(widget) | {"accept": "image/*,.heic,.heif"}
