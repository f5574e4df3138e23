"""The operations in the site's OpenAPI document, for tests that must cover all of them."""

import re
from dataclasses import dataclass
from functools import cache

from django import urls
from django.test import RequestFactory
from drf_spectacular.generators import SchemaGenerator


@cache
def document():
    return SchemaGenerator().get_schema(public=True)


def resolve(schema):
    if len(wrapped := schema.get("allOf", [])) == 1:
        return resolve(wrapped[0])
    name = schema.get("$ref", "").rpartition("/")[2]
    return document()["components"]["schemas"][name] if name else schema


@dataclass
class Operation:
    path: str
    method: str
    spec: dict

    @property
    def id(self):
        return self.spec["operationId"]

    @property
    def agent(self):
        return self.spec.get("x-agent", {})

    @property
    def writes(self):
        return self.method != "get" and self.agent.get("effect") not in ("read", "hidden")

    @property
    def access(self):
        """What its `Endpoint` asks of a caller."""
        callback = urls.resolve(re.sub(r"{\w+}", "1", self.path)).func
        view = SchemaGenerator().create_view(callback, self.method)
        view.request = RequestFactory().generic(self.method.upper(), self.path)
        return view.spec.access

    @property
    def headers(self):
        return [each["name"] for each in self.parameters("header")]

    @property
    def body(self):
        content = self.spec.get("requestBody", {}).get("content", {})
        return resolve(content.get("application/json", {}).get("schema", {}))

    def parameters(self, place):
        return [each for each in self.spec.get("parameters", []) if each["in"] == place]


def operations():
    paths = document()["paths"]
    return [Operation(path, method, spec) for path in paths for method, spec in paths[path].items()]
