"""Request bodies: which media type to send, and its bytes."""

import base64
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from agentcore.errors import Fault, InvalidCall
from agentcore.jsontext import encode
from agentcore.openapi.document import Document, as_list, as_map
from agentcore.openapi.styles import Style, text_of
from agentcore.schemas import Schema

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
_DATA_URL = re.compile(r"data:(?P<type>[\w.+/-]*)(?:;name=(?P<name>[^;,]*))?;base64,", re.ASCII)
_UNSAFE = {0x22: "%22", 0x5C: "%5C", 0x0D: "%0D", 0x0A: "%0A"}


@dataclass(frozen=True, slots=True)
class Body:
    media_type: str
    schema: Any
    """As the document has it."""
    required: bool
    description: str
    encoding: dict[str, Any]
    is_swagger: bool = False
    takes_multipart: bool = False
    """Whatever its `media_type`, and so it can take a file."""

    @classmethod
    def of(
        cls, document: Document, spec: dict[str, Any], parameters: list[Schema]
    ) -> "Body | None":
        if "requestBody" not in spec:
            return cls._of_swagger(document, spec, parameters)
        body = document.follow(spec["requestBody"] or {})
        if not (content := as_map(body.get("content"))):
            return None
        media_type = min(content, key=_preference)
        media = document.follow(content[media_type] or {})
        return cls(
            JSON if "*" in media_type and is_json(media_type) else media_type,
            media.get("schema", {}),
            body.get("required") is True,
            str(body.get("description") or ""),
            as_map(media.get("encoding")),
            takes_multipart=MULTIPART in content,
        )

    @classmethod
    def _of_swagger(
        cls, document: Document, spec: dict[str, Any], parameters: list[Schema]
    ) -> "Body | None":
        consumes = [str(m) for m in as_list(spec.get("consumes") or document.root.get("consumes"))]
        if body := next((p for p in parameters if p["in"] == "body"), None):
            media_type = min(consumes, key=_preference, default=JSON)
            media_type = JSON if "*" in media_type else media_type
            description = str(body.get("description") or "")
            return cls(
                media_type, body.get("schema", {}), body.get("required") is True, description, {}
            )
        if not (fields := {p["name"]: p for p in parameters if p["in"] == "formData"}):
            return None
        has_file = any(field.get("type") == "file" for field in fields.values())
        is_multipart = has_file or (MULTIPART in consumes and FORM not in consumes)
        required = [name for name, field in fields.items() if field.get("required")]
        schema = {"type": "object", "properties": fields, "required": required}
        return cls(MULTIPART if is_multipart else FORM, schema, bool(required), "", fields, True)

    @property
    def is_structured(self) -> bool:
        """Whether the body is built from JSON values. Any other kind is given as its text."""
        return _preference(self.media_type) < 4

    def render(self, value: Any, schema: Schema) -> tuple[str, bytes]:
        """The content type and bytes for `value`, whose plain schema is `schema`."""
        if isinstance(value, dict) and self._goes_in_parts(value, schema):
            boundary = secrets.token_hex(16)
            line = f"--{boundary}".encode()
            parts = b"".join(b"%b\r\n%b\r\n" % (line, p) for p in self._parts(value, schema))
            return f"{MULTIPART}; boundary={boundary}", parts + line + b"--\r\n"
        if is_json(self.media_type):
            return self.media_type, encode(value)
        if self.media_type.startswith(FORM) and isinstance(value, dict):
            pairs = (pair for name, item in value.items() for pair in self._form_pairs(name, item))
            return FORM, "&".join(f"{name}={text}" for name, text in pairs).encode()
        media_type = "application/octet-stream" if "*" in self.media_type else self.media_type
        return media_type, text_of(value).encode()

    def _goes_in_parts(self, fields: dict[str, Any], schema: Schema) -> bool:
        has_file = any(value and _is_file(schema, name) for name, value in fields.items())
        return self.media_type.startswith(MULTIPART) or (self.takes_multipart and has_file)

    def _form_pairs(self, name: str, value: Any) -> list[tuple[str, str]]:
        rule = as_map(self.encoding.get(name))
        if isinstance(value, dict) and not rule.keys() & {"style", "explode"}:
            return Style("json", explode=False).pairs(name, value)
        return Style.of(rule, "query", is_swagger=self.is_swagger).pairs(name, value)

    def _parts(self, fields: dict[str, Any], schema: Schema) -> Iterator[bytes]:
        for name, value in fields.items():
            declared = str(as_map(self.encoding.get(name)).get("contentType") or "").split(",")[0]
            for item in value if isinstance(value, list) else [value]:
                head = f'Content-Disposition: form-data; name="{name.translate(_UNSAFE)}"'
                content = text_of(item).encode()
                if item is not None and _is_file(schema, name):
                    filename, kind, content = _file(name, text_of(item))
                    kind = kind or ("*" not in declared and declared) or "application/octet-stream"
                    head += f'; filename="{filename.translate(_UNSAFE)}"\r\nContent-Type: {kind}'
                elif isinstance(item, dict | list):
                    head += f"\r\nContent-Type: {JSON}"
                yield f"{head}\r\n\r\n".encode() + content


def _is_file(schema: Schema, name: str) -> bool:
    field = schema.get("properties", {}).get(name, {})
    return "binary" in (field.get("format"), field.get("items", {}).get("format"))


def _file(field: str, text: str) -> tuple[str, str, bytes]:
    """The name, type and bytes that a data URL gives. Any other text is the file's content."""
    if not (url := _DATA_URL.match(text)):
        return field, "", text.encode()
    try:
        content = base64.b64decode(text[url.end() :], validate=True)
    except ValueError:
        raise InvalidCall([Fault(field, "is a data URL whose base64 is broken")]) from None
    return unquote(url["name"] or field), url["type"], content


def is_json(media_type: str) -> bool:
    kind = media_type.partition(";")[0].strip().lower()
    return kind.endswith(("/json", "+json")) or kind == "*/*"


def _preference(media_type: str) -> int:
    kind = media_type.partition(";")[0].strip().lower()
    return 1 if kind != JSON and is_json(kind) else {JSON: 0, FORM: 2, MULTIPART: 3}.get(kind, 4)
