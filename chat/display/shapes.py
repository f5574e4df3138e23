"""What a schema or a piece of JSON looks like to a person."""

import re
from collections.abc import Mapping
from typing import Any

import inflection
from django.utils.text import Truncator, slugify

from agentcore import Tool
from chat.core.wording import worded

Schema = dict[str, Any]

_NAMING = ("name", "title", "label", "subject", "display_name", "code")
PAGE_ARGUMENTS = {"page", "page_size", "per_page", "limit", "offset", "cursor", "skip"}
_FOR_PROGRAMS = re.compile(
    r"[`{]|[a-z]_[a-z]|\b(ids?|uuids?|null|true|false|json|iso|leave (it )?out)\b", re.IGNORECASE
)
_NUMBER = re.compile(r"-?\d+\.\d+")
"""An amount, which says nothing without its label."""
PAGING = {"count", "next", "previous", "total", "page", "limit", "offset", "pagination"}


def plain(schema: Any) -> Schema:
    """The schema without its wrappers for "or null", "or blank" and "with this description"."""
    if not isinstance(schema, dict):
        return {}
    for key in ("allOf", "oneOf", "anyOf"):
        if key in schema:
            rest = {k: v for k, v in schema.items() if k != key}
            branches = [plain(branch) for branch in schema[key] if not _is_empty(plain(branch))]
            if len(branches) == 1:
                return plain({**branches[0], **rest})
            if branches and all("const" in branch for branch in branches):
                return {**rest, "enum": [branch["const"] for branch in branches]}
    return schema


def _is_empty(schema: Schema) -> bool:
    values = schema.get("enum")
    return schema.get("type") == "null" or (
        bool(values) and all(v in ("", None) for v in values or ())
    )


def kind(schema: Schema) -> str:
    """The one type that the schema allows besides null, or nothing."""
    declared = schema.get("type", "object" if "properties" in schema else [])
    kinds = [declared] if isinstance(declared, str) else [k for k in declared if k != "null"]
    return kinds[0] if len(kinds) == 1 else ""


def field(schema: Schema, name: str) -> Schema:
    return plain(schema.get("properties", {}).get(name, schema.get("additionalProperties")))


def label(name: str, schema: Schema | None = None) -> str:
    if schema and isinstance(schema.get("title"), str):
        return worded(schema["title"])
    words = inflection.underscore(name).replace("_", " ").split()
    words = [word.upper() if word in ("id", "url", "sku") else word for word in words]
    text = " ".join(words)
    return worded(text[:1].upper() + text[1:])


def advice(schema: Schema) -> str:
    """The description, unless it speaks of ids, values or tools, and so was written for a model."""
    # drf-spectacular lists an enum's values under its description, as the menu does.
    text = str(schema.get("description", "")).partition("* `")[0].strip()
    return "" if _FOR_PROGRAMS.search(text) else worded(text)


def choice_names(schema: Schema) -> dict[str, str]:
    # drf-spectacular writes each choice's name into the description: * `GB` - United Kingdom
    lines = (line.partition("` - ") for line in str(schema.get("description", "")).split("* `"))
    names = {value: worded(name.strip()) for value, _dash, name in lines if name}
    return {value: label(name) if name.islower() else name for value, name in names.items()}


def noun(path: str) -> str:
    """What one row of the collection at this path is called."""
    return label(inflection.singularize(path.rstrip("/").rpartition("/")[2]))


def rows_key(data: Any) -> str | None:
    """The field that holds the rows, if `data` is one page of a list."""
    if isinstance(data, dict):
        keys = [key for key in data if key not in PAGING]
        if len(keys) == 1 and isinstance(data[keys[0]], list):
            return str(keys[0])
        if isinstance(data.get("results"), list):
            return "results"
    return None


def rows(data: Any) -> list[Any] | None:
    key = rows_key(data)
    found = data[key] if key else data
    return found if isinstance(found, list) else None


def rows_schema(schema: Any) -> Schema:
    return field(plain(schema), "results") or plain(schema)


def has_more(data: Any) -> bool:
    return isinstance(data, dict) and bool(data.get("next"))


def naming_key(row: Mapping[str, Any]) -> str | None:
    return next((key for key in _NAMING if isinstance(row.get(key), str) and row[key]), None)


def title_of(row: Mapping[str, Any]) -> str:
    key = naming_key(row)
    name = row[key] if key else _person(row)
    return Truncator(name).chars(120) if name else name_of(row)


def has_name(row: Mapping[str, Any]) -> bool:
    return bool(naming_key(row) or _person(row))


def _person(row: Mapping[str, Any]) -> str:
    """By the names that Django's own user has for them."""
    parts = (row.get("first_name"), row.get("last_name"))
    return " ".join(str(part) for part in parts if part) or str(row.get("username") or "")


def name_of(row: Mapping[str, Any]) -> str:
    """A few of a row's values, enough to tell it from its neighbours."""
    first = naming_key(row)
    name = row[first] if first else _person(row)
    words = [name] if name else [f"#{row['id']}"] if "id" in row else []
    said = (first, "id") if first else ("id", "first_name", "last_name")
    words += [
        value[:10] if value[10:11] == "T" and value[:4].isdigit() else value
        for key, value in row.items()
        if isinstance(value, str) and value and key not in said and "/" not in value
        if not _NUMBER.fullmatch(value)
    ]
    # A slug only says the name again.
    slugs = [slugify(word, allow_unicode=True) for word in words]
    words = [word for at, word in enumerate(words) if slugs[at] not in slugs[:at]]
    return Truncator(" · ".join(words[:3])).chars(70)


def reads(tool: Tool) -> str | None:
    """The path that the tool gets, if that is what it does."""
    operation = tool.operation
    return operation.path.rstrip("/") if operation and operation.method == "GET" else None
