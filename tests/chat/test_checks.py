import json

import pytest
from django.core import checks
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from rest_framework.fields import Field

from chat.asgi import with_clerk


class Colour(Field):
    pass


def faults():
    return [each.id for each in checks.run_checks(tags=["clerk"])]


def test_drfs_own_schema_class_is_named(settings):
    assert faults() == []
    settings.REST_FRAMEWORK = {}
    assert faults() == ["chat.W001"]


@pytest.mark.parametrize(
    ("project", "expected"), [("tests.chat.site", ["chat.W002"]), ("chat", [])]
)
def test_a_project_with_no_asgi_module_is_told_so(settings, project, expected):
    settings.WSGI_APPLICATION, settings.ASGI_APPLICATION = f"{project}.wsgi.application", ""
    assert faults() == expected


@pytest.mark.parametrize(("name", "expected"), [("a.css", ["chat.W003"]), ("chat/widget.js", [])])
def test_a_manifest_from_before_the_chat_is_named(settings, tmp_path, name, expected):
    (tmp_path / "staticfiles.json").write_text(json.dumps({"version": "1.1", "paths": {name: "x"}}))
    backend = "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"
    settings.STATIC_ROOT, settings.STORAGES = tmp_path, {"staticfiles": {"BACKEND": backend}}
    assert faults() == expected


def test_schema_extensions_are_loaded_before_a_server_has_threads():
    class Extension(OpenApiSerializerFieldExtension):
        target_class = f"{__name__}.Colour"

        def map_serializer_field(self, auto_schema, direction):
            return {"type": "string"}

    with_clerk(None)
    assert Extension.target_class is Colour
