"""JSON Schema: made plain (`normalising`), made small (`folding`), made acceptable (`lowering`)."""

from collections.abc import Iterator, Mapping
from typing import Any

Schema = dict[str, Any]

DEFS = "#/$defs/"
HOLDS_ONE = (
    "items",
    "additionalProperties",
    "propertyNames",
    "contains",
    "not",
    "if",
    "then",
    "else",
)
HOLDS_LIST = ("anyOf", "allOf", "prefixItems")
HOLDS_MAP = ("properties", "patternProperties", "dependentSchemas")
HOLDERS = frozenset(HOLDS_ONE + HOLDS_LIST + HOLDS_MAP)


def types_of(schema: Schema) -> list[str]:
    """The types that a plain schema names. An empty list allows any."""
    kind = schema.get("type", [])
    return [kind] if isinstance(kind, str) else kind


def children(schema: Schema) -> Iterator[Schema]:
    """The schemas directly inside a plain schema."""
    for key, value in schema.items():
        if key not in HOLDERS:
            continue
        if key in HOLDS_MAP:
            yield from value.values()
        elif key in HOLDS_LIST:
            yield from value
        elif isinstance(value, dict):
            yield value


def alternatives(schema: Schema, defs: Mapping[str, Schema]) -> list[Schema]:
    """The shapes that a plain schema allows, with references and unions opened."""
    found: list[Schema] = []
    seen: set[str] = set()
    queue = [schema]
    for node in queue:
        if "$ref" in node:
            if node["$ref"] not in seen:
                seen.add(node["$ref"])
                queue.append(defs[node["$ref"].removeprefix(DEFS)])
        elif "anyOf" in node:
            shared: Schema = {
                key: node[key] for key in ("type", "properties", "items") if key in node
            }
            if shared.keys() - {"type"}:
                found.append(shared)
            queue += [{**shared, **branch} for branch in node["anyOf"]]
        else:
            found.append(node)
    return found
