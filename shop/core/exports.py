"""The two ways to get a table as a CSV file: from a list in the admin, and by a command."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.management.base import BaseCommand, CommandError
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from shop.core import database, spreadsheets, streaming


class Exportable(ModelAdmin):
    """A button above the list for all that it shows, and an `export_chosen` action."""

    table: ClassVar[Callable[[Any], spreadsheets.Table]]
    list_before_template = "admin/parts/export.html"

    def has_export_permission(self, request: HttpRequest) -> bool:
        return bool(self.has_view_permission(request))

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_export"
        view = self.admin_site.admin_view(self.export_view)
        return [path("export/", view, name=name), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        offered = {"may_export": self.has_export_permission(request)}
        return super().changelist_view(request, offered | (extra_context or {}))

    def export_view(self, request: HttpRequest) -> StreamingHttpResponse:
        if not self.has_export_permission(request):
            raise PermissionDenied
        try:
            return self.export_chosen(request, self.get_changelist_instance(request).queryset)
        except IncorrectLookupParameters as error:
            raise BadRequest from error

    @admin.action(description=_("Export as CSV"), permissions=["export"])
    def export_chosen(self, request: HttpRequest, rows: QuerySet[Any]) -> StreamingHttpResponse:
        name = f"{self.opts.model_name}s-{timezone.localdate()}.csv"
        return download(request, type(self).table(rows), name)


def download(request: HttpRequest, table: spreadsheets.Table, name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        streaming.content(request, spreadsheets.encode(table)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


class ExportCommand(BaseCommand):
    requires_system_checks = []

    def table(self, **options: Any) -> spreadsheets.Table:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", help="Default: standard output.")
        parser.add_argument(
            "--decimal",
            choices=[".", ","],
            metavar=".|,",
            help="With a comma, semicolons separate the cells. Default: as LANGUAGE_CODE has it.",
        )

    def chunks(self, **options: Any) -> Iterator[bytes]:
        return spreadsheets.encode(self.table(**options), options["decimal"])

    def handle(self, *args: Any, file: str | None, **options: Any) -> None:
        database.prepare()
        chunks = self.chunks(**options)
        try:
            if file:
                _save(Path(file), chunks)
            else:
                sys.stdout.buffer.writelines(chunks)
                sys.stdout.buffer.flush()
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}.") from error


def _save(target: Path, chunks: Iterator[bytes]) -> None:
    """Under another name until it is whole, so that half an export never passes for one."""
    if target.exists() and not target.is_file():
        raise CommandError(f"{target} is not a file. Leave it out to write to standard output.")
    partial = target.with_name(f"{target.name}.{os.getpid()}.part")
    try:
        with partial.open("xb") as output:
            output.writelines(chunks)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
