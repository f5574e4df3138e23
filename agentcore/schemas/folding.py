"""A plain schema as one bounded tree with no references. What does not fit is folded away.

Folding changes only what is shown. Arguments are always checked against the whole schema.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from agentcore.jsontext import size
from agentcore.names import argument_name, clip, prose, unique
from agentcore.schemas import DEFS, HOLDERS, HOLDS_LIST, HOLDS_MAP, Schema, alternatives, types_of
from agentcore.schemas.keywords import union

MODEL_BYTES = 12_000
READER_BYTES = 60_000
FOLDED = "(Folded: a wrong value gets the schema.)"

_ALWAYS_SHOWN = frozenset({"type", "description", "enum", "required"})
_MACHINE_FORMATS = frozenset({"int32", "int64", "float", "double"})
_MACHINE_BOUND = 2**31 - 1
_DEFAULT = re.compile(r"\bDefaults?(?::| to| is) .{1,80}?(?:\.(?=\s|$)|$)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class _Detail:
    depth: int
    """Levels of objects that are opened."""
    words: int
    """Characters of an argument's description."""
    deep_words: int
    """Characters of a description further in."""
    choices: int
    """Values of an enum, and branches of a union."""
    fields: int = 10_000


_DETAILS = (
    _Detail(10, 400, 200, 300),
    _Detail(5, 200, 100, 60),
    _Detail(4, 200, 60, 60),
    _Detail(3, 200, 60, 40),
    _Detail(2, 200, 60, 40),
    _Detail(2, 120, 0, 20),
    _Detail(1, 200, 0, 40),
    _Detail(1, 80, 0, 20),
    _Detail(1, 0, 0, 10),
    *(_Detail(1, 0, 0, 5, fields) for fields in (200, 100, 40, 10)),
)


_OUTLINES = tuple(_Detail(1, words, 0, 8, fields) for words, fields in ((60, 8), (0, 12), (0, 4)))


def for_model(schema: Schema, limit: int = MODEL_BYTES) -> Schema:
    """What a model needs to write arguments, under property names that every provider takes."""
    shown = _fit(schema, limit, for_model=True)
    if shown.get("additionalProperties") is False:
        del shown["additionalProperties"]
    return shown


def outline_of(schema: Schema) -> Schema:
    """The names and types of the arguments, with whatever is nested folded."""
    shown = _fit(schema, 600, for_model=True, details=_OUTLINES)
    shown.pop("additionalProperties", None)  # it would forbid the fields that were folded
    return shown


def for_reader(schema: Schema) -> Schema:
    """What a program needs to draw a result, titles included."""
    return _fit(schema, READER_BYTES, for_model=False)


def shown_names(names: Iterable[str]) -> dict[str, str]:
    """Each property's name, and the name that a model knows it by."""
    shown = {name: argument_name(name) for name in names}
    for name, alias in shown.items():
        if alias != name:
            shown[name] = unique(alias, {other for key, other in shown.items() if key != name})
    return shown


def _fit(
    schema: Schema, limit: int, *, for_model: bool, details: Iterable[_Detail] = _DETAILS
) -> Schema:
    for detail in details:
        try:
            tree = _Folder(schema.get("$defs", {}), detail, limit, for_model).show(schema, 0, ())
        except OverflowError:
            continue
        if size(tree) <= limit:
            return tree
    return {"type": "object", "properties": {}, "description": FOLDED}


class _Folder:
    def __init__(self, defs: Mapping[str, Schema], detail: _Detail, limit: int, for_model: bool):
        self.defs, self.detail, self.for_model = defs, detail, for_model
        self.room = limit

    def show(self, node: Schema, depth: int, inside: tuple[str, ...]) -> Schema:
        # No node takes under 16 bytes, so a tree that would explode is given up on early.
        self.room -= 16
        if self.room < 0:
            raise OverflowError
        while "$ref" in node:
            name = node["$ref"].removeprefix(DEFS)
            notes = {key: value for key, value in node.items() if key != "$ref"}
            node = {**self.defs[name], **notes}
            if name in inside:
                return self.fold(node, depth)
            inside += (name,)
        if HOLDERS.isdisjoint(node):
            return self.own_keywords(node, depth)
        too_deep = depth >= self.detail.depth and node.keys() & {"properties", "patternProperties"}
        if too_deep or len(node.get("anyOf", ())) > self.detail.choices:
            return self.fold(node, depth)
        out = self.own_keywords(node, depth)
        for key, value in node.items():
            if key == "properties":
                self.show_fields(node, out, depth, inside)
            elif key in HOLDS_MAP:
                out[key] = {name: self.show(v, depth + 1, inside) for name, v in value.items()}
            elif key in HOLDS_LIST:
                out[key] = [self.show(branch, depth, inside) for branch in value]
            elif key in HOLDERS:
                out[key] = self.show(value, depth, inside) if isinstance(value, dict) else value
        if "anyOf" in out and out.keys() <= {"anyOf", "description", "title", "default"}:
            return {**union(out.pop("anyOf")), **out}
        return out

    def show_fields(self, node: Schema, out: Schema, depth: int, inside: tuple[str, ...]) -> None:
        fields, required = node["properties"], node.get("required", [])
        if len(fields) > self.detail.fields:
            kept = sorted(fields, key=lambda name: name not in required)[: self.detail.fields]
            rest = [name for name in fields if name not in kept]
            out["description"] = f"{len(rest)} more fields: {clip(', '.join(rest), 200)}. {FOLDED}"
            fields = {name: fields[name] for name in kept}
        names = shown_names(fields) if self.for_model else {name: name for name in fields}
        out["properties"] = {names[n]: self.show(f, depth + 1, inside) for n, f in fields.items()}
        if required:
            out["required"] = [names.get(name, name) for name in required]

    def own_keywords(self, node: Schema, depth: int) -> Schema:
        out = dict(node)
        if len(node) == 1 and "type" in node:
            return out
        for key in node:
            if key not in _ALWAYS_SHOWN and (
                key in HOLDERS or key == "$defs" or (self.for_model and _is_noise(key, node[key]))
            ):
                del out[key]
        words = self.detail.words if depth <= 1 else self.detail.deep_words
        text = out.pop("description", "")
        if text := _shortened(text, words):
            out["description"] = text
            self.room -= len(text)
        if len(values := out.get("enum", ())) > self.detail.choices:
            del out["enum"]
            some = ", ".join(map(str, values[:5]))
            _note(out, f"One of {len(values)} values, such as {clip(some, 100)}. {FOLDED}")
        return out

    def fold(self, node: Schema, depth: int) -> Schema:
        shapes = alternatives(node, self.defs)
        kinds = list(dict.fromkeys(kind for shape in shapes for kind in types_of(shape)))
        out = self.own_keywords({"description": node.get("description", "")}, depth)
        if kinds and all(map(types_of, shapes)):
            out["type"] = kinds[0] if len(kinds) == 1 else kinds
        if "array" in kinds:
            out["items"] = {}
        fields = dict.fromkeys(name for shape in shapes for name in shape.get("properties", ()))
        listed = f"Fields: {clip(', '.join(fields), 160)}. " if fields and self.detail.words else ""
        _note(out, listed + FOLDED)
        return out


def _shortened(text: str, limit: int) -> str:
    """What happens by default always stays: a model that is not told fills the argument in."""
    short = prose(text, limit) if limit else ""
    default = _DEFAULT.search(text)
    if default and (said := prose(default[0], 100)) not in short:
        return f"{short} {said}".lstrip()
    return short


def _note(schema: Schema, text: str) -> None:
    schema["description"] = f"{schema.get('description', '')} {text}".lstrip()


def _is_noise(key: str, value: Any) -> bool:
    """Whether a keyword costs tokens and tells a model nothing."""
    if key == "format":
        return value in _MACHINE_FORMATS
    if key in ("minimum", "maximum", "maxLength"):
        return bool(abs(value) >= _MACHINE_BOUND)
    if key == "default":
        return value is None or value == "" or size(value) > 200
    return key == "title"
