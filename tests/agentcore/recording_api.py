"""An API on loopback that keeps what it was sent, and small documents that describe it."""

import json
from dataclasses import dataclass
from email.message import Message

from agentcore import from_openapi
from tests.loopback import Loopback


@dataclass
class Received:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class RecordingApi(Loopback):
    """`routes` maps a path to (status, body, headers), or to a function that gives them."""

    def __init__(self):
        self.received, self.routes = [], {}
        super().__init__()

    @property
    def last(self):
        return self.received[-1]

    def handle(self, http, content):
        received = Received(http.command, http.path, http.headers, content)
        self.received.append(received)
        route = self.routes.get(http.path.partition("?")[0], (200, {"ok": True}))
        status, body, *headers = route(received) if callable(route) else route
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        http.answer(status, body, headers[0] if headers else {})

    def tool(self, route="GET /things", *, root=None, options=None, **operation):
        """The tool for a document with this one operation."""
        (tool,) = from_openapi(
            document({route: operation}, **root or {}), base_url=self.origin, **options or {}
        )
        return tool


def document(operations, **root):
    paths = {}
    for route, operation in operations.items():
        method, path = route.split()
        paths.setdefault(path, {})[method.lower()] = operation
    return {**({} if "swagger" in root else {"openapi": "3.1.0"}), "paths": paths, **root}


def parameter(name, place="query", schema=None, **more):
    return {"name": name, "in": place, "schema": schema or {"type": "string"}, **more}


def body(schema, media_type="application/json", **more):
    return {"required": True, "content": {media_type: {"schema": schema, **more}}}


def record(required=(), **properties):
    fields = {name: {"type": f} if isinstance(f, str) else f for name, f in properties.items()}
    return {"type": "object", "properties": fields, "required": list(required)}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def schemas(**named):
    return {"components": {"schemas": named}}
