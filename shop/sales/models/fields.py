"""Columns that own stored pictures. `handlers` discards the files that they let go of."""

import re
import secrets
from functools import cache
from io import BytesIO
from pathlib import PurePath
from typing import Any

from django.apps import apps
from django.core.files import File
from django.db import models
from PIL import ImageOps

from shop.core.pictures import checks, metadata
from shop.core.pictures.forms import PictureInput
from shop.sales.pictures import sizes

#: A multiple of 48, as Google asks, and enough for a phone's home screen.
ICON_SIDE = 192

_STORED = re.compile(r"/(products/sized/[0-9a-f]{24}-\d+x\d+/\d+\.webp|shop/[0-9a-f]{24}\.\w+)")


def store_picture(upload: File) -> str:
    """Keep what a `PictureInput` gave, in its sizes. Returns the name of the largest."""
    upload.seek(0)
    data = upload.read()
    with checks.opened(BytesIO(data), enough=sizes.WIDTHS[-1]) as image:
        scaled = sizes.scale(image)
    return sizes.store(scaled or {_new_name(PurePath(upload.name or "").suffix): data})[0]


def store_icon(upload: File) -> str:
    """As a square PNG, which every browser takes for a tab."""
    upload.seek(0)
    with checks.opened(BytesIO(upload.read()), enough=ICON_SIDE) as image:
        metadata.turn_upright(image)
        square = ImageOps.pad(image.convert("RGBA"), (ICON_SIDE, ICON_SIDE), color=(0, 0, 0, 0))
    square.save(data := BytesIO(), "PNG")
    return sizes.store({_new_name(".png"): data.getvalue()})[0]


def _new_name(suffix: str) -> str:
    return f"shop/{secrets.token_hex(12)}{suffix}"


class PictureField(models.ImageField):
    store = staticmethod(store_picture)

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("form_class", PictureInput)
        return super().formfield(*args, **kwargs)

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        held = getattr(model_instance, self.attname)
        # An upload's name has no folder until it is stored.
        if held and "/" not in held.name:
            setattr(model_instance, self.attname, self.store(held))
        return super().pre_save(model_instance, add)

    def files_in(self, value: object) -> set[str]:
        return {str(value)} if value else set()


class IconField(PictureField):
    store = staticmethod(store_icon)


class RichTextField(models.TextField):
    """Safe HTML, as a product's description is, whose pictures were uploaded in its editor."""

    def files_in(self, value: object) -> set[str]:
        return set(_STORED.findall(str(value)))


@cache
def owners() -> dict[Any, list[PictureField | RichTextField]]:
    """Each model that has such columns, with them."""
    found = {
        model: [x for x in model._meta.fields if isinstance(x, PictureField | RichTextField)]
        for model in apps.get_models()
    }
    return {model: fields for model, fields in found.items() if fields}


def stored_files(model: Any, **filters: object) -> set[str]:
    """Those that these rows hold in the database."""
    fields = owners()[model]
    rows = model.objects.filter(**filters).values_list(*(field.name for field in fields))
    pairs = (pair for row in rows.iterator() for pair in zip(fields, row, strict=True))
    return {name for field, value in pairs for name in field.files_in(value)}
