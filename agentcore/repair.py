"""Mends what has only one reading. Anything else is left for the validator to report."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json

from agentcore.schemas import Schema, alternatives, types_of
from agentcore.schemas.folding import shown_names
from agentcore.schemas.keywords import type_of

_FENCE = re.compile(r"```[A-Za-z]*(.*)```", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<double>"(?:[^"\\]|\\.)*+"?)|(?P<single>'(?:[^'\\]|\\.)*+'?)"""
    r"""|(?P<word>[A-Za-z_$][\w$-]*+)(?P<colon>\s*+:)?|-?\d[\w.+-]*+|(?P<comma>,(?=\s*+[}\]]))""",
    re.DOTALL,
)
_PYTHON = {"True": "true", "False": "false", "None": "null"}
_NEVER_BLANK = ("date", "date-time", "time", "uuid", "decimal")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,30})?")


def parse(text: str) -> Any:
    """JSON, also in a code fence, with trailing commas, bare keys or Python's quotes and words.

    It never closes a bracket or a string, so text that was cut off raises `ValueError`.
    """
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        text = text.strip()
        if fenced := _FENCE.fullmatch(text):
            text = fenced[1]
        return from_json(_TOKEN.sub(_as_json, text), allow_inf_nan=False)


def _as_json(token: re.Match[str]) -> str:
    if token["single"]:
        if len(token[0]) < 2 or not token[0].endswith("'"):
            return token[0]
        swaps = {"\\'": "'", '"': '\\"'}
        inner = re.sub(r'\\.|"', lambda m: swaps.get(m[0], m[0]), token[0][1:-1])
        return json.dumps(json.loads(f'"{inner}"', strict=False))
    if token["double"]:
        return re.sub(r"[\x00-\x1f]", lambda m: f"\\u{ord(m[0]):04x}", token[0])
    if token["word"]:
        return f'"{token["word"]}":' if token["colon"] else _PYTHON.get(token[0], token[0])
    return "" if token["comma"] else token[0]


def repair(value: Any, schema: Schema, defs: Mapping[str, Schema]) -> Any:
    """A copy of `value` in the types and names that `schema` asks for. A valid value is kept."""
    shapes = alternatives(schema, defs)
    if not _allows(shapes, value):
        value = _retyped(value, {kind for shape in shapes for kind in types_of(shape)})
    if isinstance(value, dict):
        return _repair_fields(value, [s for s in shapes if _allows([s], value)], defs)
    if isinstance(value, list):
        shapes = [shape for shape in shapes if _allows([shape], value)]
        return [repair(item, item_schema(shapes, n), defs) for n, item in enumerate(value)]
    if isinstance(value, str) and all("enum" in s for s in shapes if _allows([s], value)):
        options = {o for shape in shapes for o in shape.get("enum", ()) if isinstance(o, str)}
        same = [option for option in options if option.casefold() == value.strip().casefold()]
        return same[0] if len(same) == 1 else value
    if isinstance(value, float) and value.is_integer() and not _allows(shapes, 0.5):
        return int(value)
    return value


def field_schema(shapes: list[Schema], name: str) -> Schema:
    """What any of an object's `shapes` allows under `name`."""
    found = [shape["properties"][name] for shape in shapes if name in shape.get("properties", ())]
    if not found and not any("patternProperties" in shape for shape in shapes):
        extras = [shape.get("additionalProperties") for shape in shapes]
        found = [extra if isinstance(extra, dict) else {} for extra in extras]
    return _any_of(found)


def item_schema(shapes: list[Schema], index: int) -> Schema:
    """What any of an array's `shapes` allows at `index`."""
    found = []
    for shape in shapes:
        leading = shape.get("prefixItems", ())
        found.append(leading[index] if index < len(leading) else shape.get("items", {}))
    return _any_of(found)


def _any_of(schemas: list[Schema]) -> Schema:
    return {"anyOf": schemas} if len(schemas) > 1 else schemas[0] if schemas else {}


def _repair_fields(
    fields: dict[str, Any], shapes: list[Schema], defs: Mapping[str, Schema]
) -> dict[str, Any]:
    declared = {name for shape in shapes for name in shape.get("properties", ())}
    real_names = {
        alias: name
        for shape in shapes
        for name, alias in shown_names(shape.get("properties", ())).items()
        if alias not in declared and name not in fields
    }
    out = {}
    for given, value in fields.items():
        name = real_names.get(given, given)
        schema = field_schema(shapes, name)
        # Strict models and blank form fields both say "not given" with an empty value.
        is_empty = (value is None or value == "") and name in declared
        if is_empty and not _takes_empty(alternatives(schema, defs), value):
            continue
        out[name] = repair(value, schema, defs)
    return out


def _takes_empty(shapes: list[Schema], value: Any) -> bool:
    return any(
        _allows([shape], value)
        and value in shape.get("enum", [value])
        and (value is None or shape.get("format") not in _NEVER_BLANK)
        for shape in shapes
    )


def _allows(shapes: list[Schema], value: Any) -> bool:
    kind = type_of(value)
    return any(
        not kinds or kind in kinds or (kind == "integer" and "number" in kinds)
        for kinds in map(types_of, shapes)
    )


def _retyped(value: Any, wanted: set[str]) -> Any:
    if isinstance(value, str):
        text = value.strip()
        if wanted & {"integer", "number"} and _NUMBER.fullmatch(text):
            return json.loads(text)
        if "boolean" in wanted and text.lower() in ("true", "false"):
            return text.lower() == "true"
        if wanted & {"object", "array"} and text.startswith(("{", "[", "```")):
            try:
                value = parse(text)
            except ValueError:
                return value
        elif "array" in wanted and "," in text:
            return value  # One item, or several?
    elif type(value) in (int, float) and math.isfinite(value) and "string" in wanted:
        return value if "integer" in wanted else str(value)
    if wanted - {"null"} == {"array"} and value is not None and not isinstance(value, list):
        return [value]
    return value
