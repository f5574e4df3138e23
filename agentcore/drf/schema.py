"""Draws a site's OpenAPI document, and notes what its views know and the document leaves out."""

import threading
from dataclasses import dataclass, field
from typing import Any

from django.utils import translation
from drf_spectacular import extensions
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import force_instance
from drf_spectacular.settings import patched_settings, spectacular_settings
from rest_framework import serializers
from rest_framework.views import APIView

KEY = "x-described"
CRUD = ("list", "create", "retrieve", "update", "partial_update", "destroy")

# drf-spectacular's settings, and a schema that is set on a view's class, are shared by threads.
_drawing = threading.Lock()


@dataclass
class Described:
    """One operation's view, and its serializers."""

    view: Any
    takes: serializers.Serializer | None
    gives: serializers.Serializer | None
    is_guessed: bool
    """Nobody said what this action takes. The serializer, if any, is that of its whole view."""


@dataclass
class Drawn:
    document: dict[str, Any] = field(default_factory=dict)
    endpoints: list[tuple[str, str, str, Any]] = field(default_factory=list)
    described: dict[str, Described] = field(default_factory=dict)
    """By what the operation has under `KEY`."""
    foreign: list[tuple[str, str]] = field(default_factory=list)
    """The method and path of each operation whose schema class is not drf-spectacular's."""


def load_extensions() -> None:
    """Call it before there are threads, on a site that also serves its schema.

    drf-spectacular imports its extensions' classes on first use, and two threads at that crash it.
    """
    for kind in (
        extensions.OpenApiAuthenticationExtension,
        extensions.OpenApiFilterExtension,
        extensions.OpenApiSerializerExtension,
        extensions.OpenApiSerializerFieldExtension,
        extensions.OpenApiViewExtension,
    ):
        kind.get_match(APIView.as_view())


def draw() -> Drawn:
    drawn = Drawn()

    class Generator(spectacular_settings.DEFAULT_GENERATOR_CLASS):  # type: ignore[name-defined]
        def create_view(self, *args: Any, **kwargs: Any) -> Any:
            view = super().create_view(*args, **kwargs)
            view.schema = _Noting(view.schema, drawn)
            return view

    # These two settings rewrite the document's paths for a proxy that is not in our way.
    whole_paths = {"SCHEMA_PATH_PREFIX_TRIM": False, "SCHEMA_PATH_PREFIX_INSERT": ""}
    # The generator's warnings are for `manage.py spectacular`, not for every server's start.
    # Untranslated, the tools do not depend on the language of whoever came first.
    with (
        _drawing,
        patched_settings(whole_paths),
        GENERATOR_STATS.silence(),
        translation.override(None),
    ):
        generator = Generator()
        drawn.document = generator.get_schema(request=None, public=True)
    drawn.endpoints = generator.endpoints
    return drawn


class _Noting(AutoSchema):
    """Stands before a view's own schema class."""

    def __init__(self, own: Any, drawn: Drawn) -> None:
        super().__init__()
        self.own, self.drawn = own, drawn

    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: Any
    ) -> Any:
        own, view = self.own, self.view
        if not isinstance(own, AutoSchema):
            self.drawn.foreign.append((method, path))
            return None
        view.schema = own
        if operation := own.get_operation(path, path_regex, path_prefix, method, registry):
            has_body = method in ("POST", "PUT", "PATCH")
            takes = _single(own.get_request_serializer()) if has_body else None
            gives = _single(own.get_response_serializers())
            described = Described(view, takes, gives, has_body and _is_guessed(own, view))
            # Its id and its path may yet be renamed, so the operation itself carries its key.
            operation[KEY] = key = f"{method} {path}"
            self.drawn.described[key] = described
        return operation


def _is_guessed(schema: AutoSchema, view: Any) -> bool:
    """It is, if the answer changes with the view's `serializer_class`."""
    if getattr(view, "action", None) in CRUD or "serializer_class" in vars(view):
        return False
    view.serializer_class = _Probe
    try:
        return isinstance(force_instance(schema.get_request_serializer()), _Probe)
    finally:
        del view.serializer_class


class _Probe(serializers.Serializer):
    pass


def _single(given: Any) -> serializers.Serializer | None:
    """The serializer of one record, out of what `@extend_schema` takes."""
    if isinstance(given, dict):
        given = given[min(given, key=str)] if given else None
    given = force_instance(getattr(given, "response", given))
    given = getattr(given, "child", given)
    return given if isinstance(given, serializers.Serializer) else None
