"""How a value is written into a path, query, header or cookie: OpenAPI's parameter styles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from agentcore.jsontext import dumps

_DELIMITERS = {"spaceDelimited": "%20", "pipeDelimited": "%7C", "tabDelimited": "%09"}
_COLLECTION_FORMATS = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}


@dataclass(frozen=True, slots=True)
class Style:
    name: str
    explode: bool

    @classmethod
    def of(cls, spec: dict[str, Any], place: str, *, is_swagger: bool) -> "Style":
        usual = "simple" if place in ("path", "header") else "form"
        if "content" in spec:
            is_json = any("json" in str(media) for media in spec["content"] or ())
            return cls("json" if is_json else usual, explode=False)
        if is_swagger:
            layout = str(spec.get("collectionFormat"))
            return cls(_COLLECTION_FORMATS.get(layout, usual), explode=layout == "multi")
        name = str(spec.get("style") or usual)
        return cls(name, explode=bool(spec.get("explode", name in ("form", "cookie"))))

    def segment(self, name: str, value: Any) -> str:
        """The value as it stands in a path."""
        if self.name == "matrix":
            pairs = self.pairs(name, value)
            return "".join(f";{key}={text}" if text else f";{key}" for key, text in pairs)
        if self.name == "label":
            return "." + self._joined(value, "." if self.explode else ",", escape)
        return self._joined(value, _DELIMITERS.get(self.name, ","), escape)

    def header(self, value: Any) -> str:
        return self._joined(value, ",", str)

    def pairs(self, name: str, value: Any) -> list[tuple[str, str]]:
        """The percent-encoded names and values of a query, form or cookie."""
        if self.name == "deepObject":
            return [(escape(key), escape(text)) for key, text in _bracketed(name, value)]
        if self.explode and isinstance(value, list):
            return [(escape(name), escape(text_of(item))) for item in value]
        if self.explode and isinstance(value, dict):
            return [pair for key, item in value.items() for pair in self._field(key, item)]
        return [(escape(name), self._joined(value, _DELIMITERS.get(self.name, ","), escape))]

    def _field(self, name: str, value: Any) -> list[tuple[str, str]]:
        # The specification leaves deeper objects undefined. Brackets are what servers read.
        return (Style("deepObject", True) if isinstance(value, dict) else self).pairs(name, value)

    def _joined(self, value: Any, delimiter: str, encode: Callable[[str], str]) -> str:
        if self.name == "json":
            return encode(dumps(value))
        if isinstance(value, dict):
            glue = "=" if self.explode else delimiter
            return delimiter.join(encode(k) + glue + encode(text_of(v)) for k, v in value.items())
        items = value if isinstance(value, list) else [value]
        return delimiter.join(encode(text_of(item)) for item in items)


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else dumps(value)


def escape(text: str) -> str:
    return quote(text, safe="")


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    else:
        yield name, text_of(value)
