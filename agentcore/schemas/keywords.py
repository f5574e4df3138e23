"""The keywords that hold no schema: how they are cleaned, merged and united.

Real documents put anything anywhere. A keyword with a value of the wrong kind is left out,
because the API itself still has the last word.
"""

import math
import re
from functools import lru_cache
from typing import Any

import jsonschema_rs
from pydantic_core import to_jsonable_python

from agentcore.jsontext import dumps
from agentcore.schemas import Schema, types_of

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
ANNOTATIONS = ("description", "title", "default", "deprecated")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_COUNTS = frozenset(_LOWER[2:] + _UPPER[2:])
_BOUNDS = frozenset(_LOWER[:2] + _UPPER[:2])
_NUMERIC = _COUNTS | _BOUNDS | {"multipleOf"}
_QUOTED_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]+)?")
_IN_SLASHES = re.compile(r"/(\^.*|.*(?<!\\)\$)/([gimsux]*)")
_TYPE_ALIASES = {"file": "string", "int": "integer", "float": "number", "bool": "boolean"}


def clean(raw: Schema) -> Schema:
    """The valid plain keywords of `raw`, in JSON Schema 2020-12."""
    out: Schema = {}
    for key, value in raw.items():
        if isinstance(value, str) and key in _NUMERIC and _QUOTED_NUMBER.fullmatch(value):
            value = float(value) if "." in value else int(value)
        if key == "type":
            _set_types(out, _known_types(value))
        elif key in ("description", "title", "format"):
            if value and not isinstance(value, dict | list):
                out[key] = str(value)
        elif key in _BOUNDS:
            if _is_number(value):
                out[key] = value
        elif key in _COUNTS:
            if _is_number(value) and value >= 0 and (value or key in _UPPER):
                out[key] = int(value)
        elif key == "enum":
            if value and isinstance(value, list | tuple) and "const" not in raw:
                out["enum"] = _distinct(_as_json(value))
        elif key == "const":
            out["enum"] = [_as_json(value)]
        elif key == "default":
            out[key] = _as_json(value)
        elif key == "pattern":
            if isinstance(value, str) and (pattern := _unslashed(value)) and is_pattern(pattern):
                out[key] = pattern
        elif (key == "multipleOf" and _is_number(value) and value > 0) or (
            key in ("uniqueItems", "deprecated") and value is True
        ):
            out[key] = value
        elif key == "dependentRequired" and isinstance(value, dict):
            out[key] = {str(name): names(needs) for name, needs in value.items()}
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if raw.get(flag) is True and bound in out:
            out[flag] = out.pop(bound)
    if raw.get("type") == "file" or raw.get("contentMediaType") == "application/octet-stream":
        out["format"] = "binary"
    if "enum" in out:
        _reconcile_enum(out)
    return out


def names(value: Any) -> list[str]:
    return list(dict.fromkeys(map(str, value))) if isinstance(value, list | tuple) else []


def type_of(value: Any) -> str:
    if value is None:
        return "null"
    kinds = ((bool, "boolean"), (int, "integer"), (float, "number"), (str, "string"))
    plain = next((name for kind, name in kinds if isinstance(value, kind)), None)
    return plain or ("object" if isinstance(value, dict) else "array")


def tighten(key: str, first: Any, second: Any) -> Any:
    """The value of a keyword that two members of an `allOf` both give. The first wins a tie."""
    if key in _LOWER + _UPPER and _is_number(first) and _is_number(second):
        return max(first, second) if key in _LOWER else min(first, second)
    if key == "required":
        return names(first) + names(second)
    if key == "enum" and isinstance(first, list) and isinstance(second, list):
        return [value for value in first if value in second] or first
    if key == "type":
        mine, theirs = _known_types(first), _known_types(second)
        both = [kind for kind in mine if kind in theirs]
        return both or (second if "number" in mine and "integer" in theirs else first)
    return first


def or_null(schema: Schema) -> Schema:
    if "$ref" in schema or "anyOf" in schema:
        notes = {key: schema[key] for key in ANNOTATIONS if key in schema}
        shape = {key: value for key, value in schema.items() if key not in notes}
        return {**union([shape, {"type": "null"}]), **notes}
    out = dict(schema)
    if (kinds := types_of(out)) and "null" not in kinds:
        out["type"] = [*kinds, "null"]
    if "enum" in out and None not in out["enum"]:
        out["enum"] = [*out["enum"], None]
    return out


def are_scalars(values: Any) -> bool:
    return isinstance(values, list) and not any(isinstance(value, list | dict) for value in values)


def with_item_enum(array: Schema, options: list[Any]) -> Schema:
    """Many documents put the choices for an array's items on the array itself."""
    items = array.get("items", {})
    if items.keys() & {"$ref", "anyOf", "enum"}:
        return array
    return {**array, "items": {**items, **clean({"type": items.get("type"), "enum": options})}}


def union(branches: list[Schema]) -> Schema:
    """The shortest schema that allows whatever one of the plain `branches` allows."""
    flat: list[Schema] = []
    for branch in branches:
        is_bare_union = "anyOf" in branch and branch.keys() <= {"anyOf", *ANNOTATIONS}
        flat += [b for b in (branch["anyOf"] if is_bare_union else [branch]) if b not in flat]
    if any(branch.keys() <= set(ANNOTATIONS) for branch in flat):
        return {}
    shapes = [branch for branch in flat if branch.get("type") != "null"]
    if len(shapes) > 1 and all("enum" in shape for shape in shapes):
        shapes = [_one_enum(shapes)]
    elif len(shapes) > 1 and all(shape.keys() == {"type"} for shape in shapes):
        shapes = [{"type": list(dict.fromkeys(k for shape in shapes for k in types_of(shape)))}]
    if not shapes:
        return {"type": "null"}
    if not any(branch.get("type") == "null" for branch in flat):
        return shapes[0] if len(shapes) == 1 else {"anyOf": shapes}
    if len(shapes) == 1 and not shapes[0].keys() & {"$ref", "anyOf"}:
        return or_null(shapes[0])
    return {"anyOf": [*shapes, {"type": "null"}]}


@lru_cache(maxsize=4096)
def is_pattern(pattern: str) -> bool:
    try:
        jsonschema_rs.Draft202012Validator({"pattern": pattern})
    except ValueError:
        return False
    return True


def _unslashed(pattern: str) -> str:
    """No text matches JavaScript's `/^a$/` as it stands, and JSON Schema cannot say its flags."""
    if not (literal := _IN_SLASHES.fullmatch(pattern)):
        return pattern
    return "" if literal[2].strip("gu") else literal[1]


def _one_enum(shapes: list[Schema]) -> Schema:
    out: Schema = {"enum": _distinct([value for shape in shapes for value in shape["enum"]])}
    _reconcile_enum(out)
    meanings = [
        f"{dumps(shape['enum'][0])}: {meaning}" if len(shape["enum"]) == 1 else meaning
        for shape in shapes
        if (meaning := shape.get("title") or shape.get("description"))
    ]
    return {**out, "description": "; ".join(meanings)} if meanings else out


def _reconcile_enum(schema: Schema) -> None:
    kinds, values = types_of(schema), schema["enum"]
    found = list(dict.fromkeys(map(type_of, values)))
    if kinds == ["string"] and ("string" in found or "null" not in found):
        schema["enum"] = _distinct([v if isinstance(v, str | None) else dumps(v) for v in values])
    elif not set(found) & {*kinds, *(["integer"] if "number" in kinds else [])}:
        _set_types(schema, found)


def _known_types(value: Any) -> list[str]:
    if value in TYPES:
        return [value]
    given = value if isinstance(value, list | tuple) else [value] if value else []
    spelled = ("null" if kind is None else str(kind).lower() for kind in given)
    kinds = (_TYPE_ALIASES.get(kind, kind) for kind in spelled)
    return [kind for kind in dict.fromkeys(kinds) if kind in TYPES]


def _set_types(schema: Schema, kinds: list[str]) -> None:
    if kinds:
        schema["type"] = kinds[0] if len(kinds) == 1 else kinds


def _distinct(values: list[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())


def _as_json(value: Any) -> Any:
    return to_jsonable_python(value, inf_nan_mode="null", fallback=str)


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))
