"""A model's schema in the subset that one provider accepts.

A constraint that the subset cannot say moves into the description. It is still enforced,
because arguments are checked against the whole schema.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from agentcore.jsontext import dumps
from agentcore.names import clip
from agentcore.schemas import Schema, alternatives, children, types_of
from agentcore.schemas.keywords import or_null, union

STRICT_DEPTH = 10
STRICT_ENUM_VALUES = 1_000

_STRUCTURE = frozenset({"type", "description", "properties", "required", "items", "anyOf", "enum"})
_COUNTS = frozenset({"minLength", "maxLength", "minItems", "maxItems"})
_NOT_AT_ROOT = ("anyOf", "allOf", "enum", "not", "if", "then", "else")


@dataclass(frozen=True, slots=True)
class Subset:
    keywords: frozenset[str] | None = None
    """What it takes besides the structure. None is everything."""
    formats: frozenset[str] | None = None
    largest_count: int | None = None
    """llama.cpp spells out each repetition in its grammar, and fails on large counts."""
    simple_types: bool = False
    """Gemini: one type a node, `nullable`, enums of text only, and no object without fields."""

    def takes(self, key: str, value: object) -> bool:
        if key == "format":
            return self.formats is None or value in self.formats
        if (
            key in _COUNTS
            and self.largest_count
            and isinstance(value, int)
            and value > self.largest_count
        ):
            return False
        return key in _STRUCTURE or self.keywords is None or key in self.keywords


def lower(schema: Schema, subset: Subset) -> Schema:
    """`schema`, which has no references, as an object in `subset`."""
    root = {key: value for key, value in schema.items() if key not in _NOT_AT_ROOT}
    fields: dict[str, list[Schema]] = {}
    for shape in alternatives(schema, {}):
        for name, field in shape.get("properties", {}).items():
            fields.setdefault(name, []).append(field)
    root["properties"] = {n: f[0] if len(f) == 1 else union(f) for n, f in fields.items()}
    root["type"] = "object"
    _describe(
        root, [_in_words(key, _outline(schema[key])) for key in _NOT_AT_ROOT if key in schema]
    )
    return _lower(root, subset) if root["properties"] or not subset.simple_types else {}


def strictly(schema: Schema) -> Schema | None:
    """A lowered schema in OpenAI's strict form, or None if that would change what can be said.

    There every field is required, and null stands for "not given". So a tool with an optional
    field that may really be null stays lax: otherwise each edit would clear that field.
    """
    nodes = list(_walk(schema, 0))
    if (
        sum(len(node.get("enum", ())) + 1 for node, _ in nodes if "enum" in node)
        > STRICT_ENUM_VALUES
    ):
        return None
    if any(depth >= STRICT_DEPTH or not _can_be_strict(node, depth) for node, depth in nodes):
        return None
    return _strict(schema)


def _lower(node: Schema, subset: Subset) -> Schema:
    if subset.simple_types and (simpler := _with_simple_type(node, subset)) is not None:
        return simpler
    out: Schema = {}
    notes = []
    for key, value in node.items():
        if not subset.takes(key, value):
            if not (key == "additionalProperties" and isinstance(value, bool)):
                notes.append(_in_words(key, value))
        elif key == "properties":
            out[key] = {name: _lower(field, subset) for name, field in value.items()}
        elif key in ("anyOf", "prefixItems"):
            out[key] = [_lower(branch, subset) for branch in value]
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            out[key] = _lower(value, subset)
        else:
            out[key] = value
    if "array" in types_of(out) and "items" not in out:
        out["items"] = _lower(union(node["prefixItems"]) if "prefixItems" in node else {}, subset)
    if undeclared := [n for n in out.get("required", ()) if n not in out.get("properties", ())]:
        notes.append(_in_words("required", undeclared))
        out["required"] = [name for name in out["required"] if name not in undeclared]
    _describe(out, notes)
    return out


def _with_simple_type(node: Schema, subset: Subset) -> Schema | None:
    """`node` rewritten for `Subset.simple_types`, or None if its own level needs no change."""
    kinds = types_of(node)
    note = node.get("description", "")
    if "anyOf" in node:
        # A union may have no other keyword beside it, so each branch takes them in.
        shared = {key: value for key, value in node.items() if key not in ("anyOf", "description")}
        branches = [_combined(shared, b) for b in node["anyOf"] if b.get("type") != "null"]
        lowered = [_lower(branch, subset) for branch in branches or [{}]]
        flat = [dict(inner) for branch in lowered for inner in branch.get("anyOf", [branch])]
        if note:
            flat[0]["description"] = f"{note} {flat[0].get('description', '')}".strip()
        if len(branches) < len(node["anyOf"]):
            flat[0]["nullable"] = True
        return flat[0] if len(flat) == 1 else {"anyOf": flat}
    if len(kinds) != 1 or kinds == ["null"]:
        rest = {key: value for key, value in node.items() if key not in ("type", "description")}
        branches = [_only(rest, kind) for kind in kinds or ("string", "number", "boolean")]
        return _lower({"anyOf": branches, "description": note}, subset)
    if len(own := _only(node, kinds[0])) < len(node):
        return _lower(own, subset)
    if kinds == ["object"] and not node.get("properties"):
        # The checker reads an object that was sent as text.
        rest = {
            key: value
            for key, value in node.items()
            if key not in ("type", "description", "properties")
        }
        out = {"type": "string", "description": f"{note} A JSON object, written as text.".lstrip()}
        _describe(
            out, [_in_words(key, value) for key, value in rest.items() if value not in ({}, True)]
        )
        return out
    if "enum" in node and not all(isinstance(value, str) and value for value in node["enum"]):
        out = {key: value for key, value in node.items() if key != "enum"}
        _describe(out, [f"one of: {dumps(node['enum'])}"])
        return _lower(out, subset)
    return None


def _only(node: Schema, kind: str) -> Schema:
    """What `node` says about values of one type."""
    owners = {"properties": "object", "required": "object", "items": "array"}
    out = {key: value for key, value in node.items() if owners.get(key, kind) == kind}
    if "enum" in out:
        out["enum"] = [value for value in out["enum"] if value is not None]
    return {"type": kind, **out}


def _combined(shared: Schema, branch: Schema) -> Schema:
    out = {**shared, **branch}
    if "properties" in shared and "properties" in branch:
        out["properties"] = {**shared["properties"], **branch["properties"]}
    if "required" in shared and "required" in branch:
        out["required"] = list(dict.fromkeys(shared["required"] + branch["required"]))
    return out


def _walk(node: Schema, depth: int) -> Iterator[tuple[Schema, int]]:
    yield node, depth
    for child in children(node):
        yield from _walk(child, depth + ("anyOf" not in node))


def _can_be_strict(node: Schema, depth: int) -> bool:
    if "anyOf" in node:
        return node.keys() <= {"anyOf", "description"}
    if "object" not in types_of(node):
        return bool(types_of(node))
    fields, required = node.get("properties", {}), node.get("required", ())
    optional = (alternatives(field, {}) for name, field in fields.items() if name not in required)
    may_be_null = any("null" in types_of(shape) for shapes in optional for shape in shapes)
    is_closed = node.get("additionalProperties", False) is False
    return is_closed and not may_be_null and bool(fields or not depth)


def _strict(node: Schema) -> Schema:
    out = dict(node)
    if "anyOf" in node:
        out["anyOf"] = [_strict(branch) for branch in node["anyOf"]]
    if "items" in node:
        out["items"] = _strict(node["items"])
    if "properties" in node:
        required = node.get("required", ())
        out["properties"] = {
            name: _strict(field) if name in required else or_null(_strict(field))
            for name, field in node["properties"].items()
        }
        out["required"], out["additionalProperties"] = list(node["properties"]), False
    return out


def _outline(value: object) -> object:
    """A root union's branches by the names of their fields, which are listed once elsewhere."""
    if not isinstance(value, list):
        return value
    return [
        {**b, "properties": list(b["properties"])}
        if isinstance(b, dict) and "properties" in b
        else b
        for b in value
    ]


def _in_words(key: str, value: object) -> str:
    return f"{key}: {clip(value if isinstance(value, str) else dumps(value), 400)}"


def _describe(node: Schema, notes: list[str]) -> None:
    if notes:
        node["description"] = f"{node.get('description', '')} ({'; '.join(notes)})".lstrip()
