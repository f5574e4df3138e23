"""From any draft or OpenAPI flavour to one plain form of JSON Schema 2020-12.

In the plain form `allOf` is merged, `oneOf` is `anyOf` (real documents' branches overlap),
discriminators are enums, `nullable` is a type, and every `$ref` names an entry of `$defs`.
"""

import logging
import threading
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from agentcore.errors import SourceError
from agentcore.names import argument_name, unique
from agentcore.schemas import DEFS, HOLDERS, HOLDS_ONE, Schema, children, keywords
from agentcore.schemas.keywords import ANNOTATIONS
from agentcore.schemas.references import lookup

log = logging.getLogger("agentcore")

_LINKS = frozenset({"$ref", "allOf"})
_NOTES = frozenset(
    {*ANNOTATIONS, "nullable", "x-nullable", "readOnly", "writeOnly", "example", "examples"}
)
_WITHOUT_SHAPE = _LINKS | _NOTES
_TEXT_ONLY = frozenset({str})
_NESTING = HOLDERS - {"anyOf", "allOf"}


def normalise(schema: Schema, *, reading: bool = False) -> Schema:
    """The plain form of a schema that stands alone, with its own `$defs`."""
    normaliser = Normaliser(schema, reading=reading)
    return normaliser.with_defs(normaliser.opened(schema))


class Normaliser:
    """Converts the schemas of one document, each shared part once and on first use.

    Arguments leave out `readOnly` properties. Results (`reading`) leave out `writeOnly` ones.
    """

    def __init__(self, root: Mapping[str, Any], *, reading: bool = False) -> None:
        self._root = root
        self._hidden = "writeOnly" if reading else "readOnly"
        self._lock = threading.RLock()
        self._targets: dict[str, Any] = {}
        # A definition is a set of merged members, known by their identities. Recursion through
        # `allOf` ends because a document has only so many such sets.
        self._names: dict[tuple[int, ...], str] = {}
        self._members: dict[str, list[Schema]] = {}
        self._defs: dict[str, Schema] = {}
        self._uses: dict[str, list[str]] = {}
        self._leaves: dict[tuple[tuple[str, str], ...], Schema] = {}
        self._open: set[str] = set()
        self._tags: dict[tuple[str, ...], Schema] = {}

    def plain(self, node: Any) -> Schema:
        """The plain form of `node`, which may be a reference. Treat it as read-only."""
        with self._lock:
            return self._plain(node)

    def opened(self, node: Any) -> Schema:
        """Like `plain`, but never a reference at the top."""
        with self._lock:
            return self._opened(self._plain(node))

    def _opened(self, schema: Schema) -> Schema:
        match schema:
            case {"$ref": reference, **notes}:
                return {**self._define(reference.removeprefix(DEFS)), **notes}
            case {"anyOf": [{"$ref": _} as shape, {"type": "null"}], **notes}:
                return {**keywords.or_null(self._opened(shape)), **notes}
        return schema

    def with_defs(self, schema: Schema) -> Schema:
        """A plain schema, with all the definitions that it reaches."""
        defs: dict[str, Schema] = {}
        with self._lock:
            queue = _references(schema)
            for name in queue:
                if name not in defs:
                    defs[name] = self._define(name)
                    if name not in self._uses:
                        self._uses[name] = _references(defs[name])
                    queue += self._uses[name]
        return {**schema, "$defs": defs} if defs else schema

    def _plain(self, node: Any) -> Schema:
        if not isinstance(node, dict):
            return {"not": {}} if node is False else {}
        if _LINKS.isdisjoint(node) and "discriminator" not in node:
            return self._unlinked(node)
        parts = self._flatten(node, [])
        members = [part for part in parts if not part.keys() <= _WITHOUT_SHAPE]
        key = tuple(map(id, members))
        if key not in self._names:
            hint = next((p["$ref"] for p in parts if isinstance(p.get("$ref"), str)), "part")
            self._names[key] = unique(argument_name(hint.rpartition("/")[2]), self._members)
            self._members[self._names[key]] = members
        name = self._names[key]
        is_flat = all(_NESTING.isdisjoint(member) for member in members)
        schema = self._define(name) if is_flat and name not in self._open else {"$ref": DEFS + name}
        for part in reversed(parts):
            if part.keys() <= _WITHOUT_SHAPE and not part.keys() <= _LINKS:
                schema = {**schema, **keywords.clean(part)}
                schema = keywords.or_null(schema) if _is_nullable(part) else schema
        return schema

    def _unlinked(self, node: Schema) -> Schema:
        # Most of a document is a few leaves over and over, such as {"type": "string"}.
        if not _TEXT_ONLY.issuperset(map(type, node.values())):
            return self._convert(node)
        if (key := tuple(node.items())) not in self._leaves:
            self._leaves[key] = self._convert(node)
        return self._leaves[key]

    def _flatten(self, node: Any, parts: list[Schema]) -> list[Schema]:
        """`node` and all that it takes in by `$ref` and `allOf`, outermost first."""
        if isinstance(node, dict) and id(node) not in map(id, parts):
            parts.append(node)
            if isinstance(node.get("$ref"), str):
                self._flatten(self._target(node["$ref"]), parts)
            for member in _listed(node.get("allOf")):
                self._flatten(member, parts)
        return parts

    def _target(self, reference: str) -> Any:
        if reference not in self._targets:
            try:
                self._targets[reference] = lookup(self._root, reference)
            except SourceError as error:
                log.warning("%s Any value is accepted there.", error)
                self._targets[reference] = None
        return self._targets[reference]

    def _define(self, name: str) -> Schema:
        if name not in self._defs:
            self._open.add(name)
            try:
                self._defs[name] = self._convert(self._merge(self._members[name]))
            finally:
                self._open.discard(name)
        return self._defs[name]

    def _merge(self, members: list[Schema]) -> Schema:
        merged: Schema = {}
        unions: list[list[Any]] = []
        for member in members:
            if branches := self._branches(member, members):
                unions.append(branches)
                if not member.keys() & {"oneOf", "anyOf"}:
                    return {"anyOf": branches, "description": member.get("description")}
            for key, value in member.items():
                if key in ("$ref", "allOf", "oneOf", "anyOf"):
                    continue
                if key not in merged:
                    merged[key] = value
                elif key == "properties":
                    mine, theirs = _mapped(merged[key]), _mapped(value)
                    both = {n: {"allOf": [theirs[n], mine[n]]} for n in mine if n in theirs}
                    merged[key] = {**mine, **theirs, **both}
                elif key == "items":
                    merged[key] = {"allOf": [merged[key], value]}
                else:
                    merged[key] = keywords.tighten(key, merged[key], value)
        if unions:
            merged["anyOf"] = unions[0]
            merged["allOf"] = [{"anyOf": branches} for branches in unions[1:]]
        return merged

    def _branches(self, member: Schema, members: list[Schema]) -> list[Any]:
        """The choices that `member` leaves open, each pinned to its discriminator's value."""
        branches = _listed(member.get("oneOf") or member.get("anyOf"))
        rule = member.get("discriminator")
        rule = {"propertyName": rule} if isinstance(rule, str) else _mapped(rule)
        mapping = {
            value: target if "/" in target else f"#/components/schemas/{target}"
            for value, target in _mapped(rule.get("mapping")).items()
            if isinstance(target, str)
        }
        if rule and not branches and member is members[0]:
            heirs = list(dict.fromkeys(mapping.values())) or self._heirs.get(id(member), [])
            branches = [{"$ref": heir} for heir in heirs if self._target(heir)]
        elif any(self._referent(b) is other for b in branches for other in members):
            return []  # A child that inherits from its own union has already chosen.
        field = rule.get("propertyName")
        return (
            [self._pin(b, field, mapping) for b in branches] if isinstance(field, str) else branches
        )

    def _referent(self, node: Any) -> Any:
        reference = _mapped(node).get("$ref") if isinstance(node, dict) else None
        return self._target(reference) if isinstance(reference, str) else None

    def _pin(self, branch: Any, field: str, mapping: Mapping[str, str]) -> Any:
        if self._referent(branch) is None:
            return branch
        values = [value for value, target in mapping.items() if target == branch["$ref"]]
        declared = [
            self._plain(fields[field])
            for part in self._flatten(branch, [])
            if field in (fields := _mapped(part.get("properties")))
        ]
        if any(len(schema.get("enum", ())) == 1 for schema in declared):
            return branch
        if not values and any("enum" in schema for schema in declared):
            return branch
        values = values or [branch["$ref"].rpartition("/")[2]]
        tag = {"properties": {field: {"enum": values}}, "required": [field]}
        return {"allOf": [self._tags.setdefault((field, *values), tag), branch]}

    @cached_property
    def _heirs(self) -> dict[int, list[str]]:
        heirs: dict[int, list[str]] = {}
        homes = {
            "#/components/schemas/": _mapped(self._root.get("components")).get("schemas"),
            "#/definitions/": self._root.get("definitions"),
        }
        for home, schemas in homes.items():
            for name, schema in _mapped(schemas).items():
                for parent in _listed(_mapped(schema).get("allOf")):
                    heirs.setdefault(id(self._referent(parent)), []).append(home + name)
        return heirs

    def _convert(self, raw: Schema) -> Schema:
        if "enum" in raw and raw.get("type") == "array" and keywords.are_scalars(raw["enum"]):
            rest = {key: value for key, value in raw.items() if key != "enum"}
            return keywords.with_item_enum(self._convert(rest), raw["enum"])
        out = keywords.clean(raw)
        if "required" in raw or "properties" in raw:
            self._convert_fields(raw, out)
        if "oneOf" in raw or not HOLDERS.isdisjoint(raw):
            out.update(self._inner(raw))
            if "type" not in out and out.keys() & {"properties", "items"}:
                out["type"] = "object" if "properties" in out else "array"
            if branches := _listed(raw.get("oneOf") or raw.get("anyOf")):
                out = _beside(out, keywords.union([self._plain(branch) for branch in branches]))
        return keywords.or_null(out) if _is_nullable(raw) else out

    def _convert_fields(self, raw: Schema, out: Schema) -> None:
        fields = _mapped(raw.get("properties"))
        shown = {name: field for name, field in fields.items() if not self._is_hidden(field)}
        if fields:
            out["properties"] = {name: self._plain(field) for name, field in shown.items()}
        required = [n for n in keywords.names(raw.get("required")) if n in shown or n not in fields]
        if required:
            out["required"] = required

    def _is_hidden(self, field: Any) -> bool:
        if isinstance(field, dict) and _LINKS.isdisjoint(field):
            return field.get(self._hidden) is True
        return any(part.get(self._hidden) is True for part in self._flatten(field, []))

    def _inner(self, raw: Schema) -> Iterator[tuple[str, Any]]:
        for key, value in raw.items():
            if key in ("items", "prefixItems", "allOf") and _listed(value):
                yield "allOf" if key == "allOf" else "prefixItems", [self._plain(v) for v in value]
            elif key in HOLDS_ONE and isinstance(value, dict):
                yield key, self._plain(value)
            elif key == "additionalProperties" and isinstance(value, bool):
                yield key, value
            elif key in ("patternProperties", "dependentSchemas"):
                fields = _mapped(value).items()
                yield key, {name: self._plain(v) for name, v in fields if keywords.is_pattern(name)}


def _beside(schema: Schema, choice: Schema) -> Schema:
    """`schema` with a union added. One that shrank to a single shape is merged, if it can be."""
    if schema.keys() <= {"type", "format", *ANNOTATIONS} and choice:
        kept = {key: schema[key] for key in ANNOTATIONS if key in schema}
        if "enum" in choice and "description" in choice and "description" in kept:
            kept["description"] += f" {choice['description']}"
        return {**({} if choice.keys() & {"$ref", "anyOf"} else schema), **choice, **kept}
    return {**schema, "anyOf": choice.get("anyOf", [choice])} if choice else schema


def _references(schema: Schema) -> list[str]:
    names, queue = [], [schema]
    for node in queue:
        if "$ref" in node:
            names.append(node["$ref"].removeprefix(DEFS))
        elif not HOLDERS.isdisjoint(node):
            queue += children(node)
    return names


def _is_nullable(raw: Schema) -> bool:
    return raw.get("nullable") is True or raw.get("x-nullable") is True


def _listed(value: Any) -> list[Any]:
    return list(value) if value and isinstance(value, list | tuple) else []


def _mapped(value: Any) -> dict[str, Any]:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}
