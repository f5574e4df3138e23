"""Holds a call's arguments to a tool's schema, and says what is wrong in words a model can use."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import islice
from typing import Any

import jsonschema_rs
from pydantic_core import to_jsonable_python

from agentcore.errors import Fault, InvalidCall
from agentcore.jsontext import dumps
from agentcore.names import clip, nearest
from agentcore.repair import field_schema, item_schema, parse, repair
from agentcore.schemas import Schema, alternatives, types_of
from agentcore.schemas.folding import FOLDED, for_model

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 64
MAX_FAULTS = 30

Path = tuple[str | int, ...]
Error = jsonschema_rs.ValidationError


class Checker:
    """Checks against `schema`. A fault in a part that `shown` folds away comes with its schema."""

    def __init__(self, schema: Schema, shown: Schema) -> None:
        self.schema, self.shown = schema, shown
        self.defs: dict[str, Schema] = schema.get("$defs", {})
        self.validator = jsonschema_rs.Draft202012Validator(
            schema,
            validate_formats=True,
            # RFC 3339 demands a time zone, which most APIs and all date pickers do without.
            formats={
                "date-time": _reads(datetime.fromisoformat),
                "time": _reads(time.fromisoformat),
            },
        )

    def check(self, given: object) -> dict[str, Any]:
        arguments: dict[str, Any] = repair(_as_object(given), self.schema, self.defs)
        if self.validator.is_valid(arguments):
            return arguments
        errors = islice(self.validator.iter_errors(arguments), MAX_FAULTS)
        found = list(dict.fromkeys(fault for error in errors for fault in self._explain(error)))
        faults = [Fault(_spell(path), message) for path, message in found[:MAX_FAULTS]]
        folded = dict.fromkeys(self._owner(path) for path, _ in found if self._is_folded(path))
        for path in islice(folded, 3):
            part = for_model({**_at(self.schema, path, self.defs), "$defs": self.defs}, 4000)
            faults.append(Fault(_spell(path), f"its schema is {dumps(part)}"))
        raise InvalidCall(faults)

    def _explain(self, error: Error) -> Iterator[tuple[Path, str]]:
        path, kind, facts = tuple(error.instance_path), error.kind.name, _facts(error)
        if kind == "required":
            path += (facts["property"],)
            expected = _expected(alternatives(_at(self.schema, path, self.defs), self.defs))
            yield path, f"missing; expected {expected}"
        elif kind == "additionalProperties":
            shapes = alternatives(_at(self.schema, path, self.defs), self.defs)
            known = dict.fromkeys(name for shape in shapes for name in shape.get("properties", ()))
            for name in facts["unexpected"][:MAX_FAULTS]:
                hint = f"nearest: {', '.join(nearest(name, known))}" if known else "none is taken"
                yield (*path, name), f"unknown field; {hint}"
        elif kind == "anyOf":
            closest = min(facts["context"], key=lambda errors: _distance(errors, len(path)))
            if _distance(closest, len(path))[0]:
                shapes = alternatives(_at(self.schema, path, self.defs), self.defs)
                yield path, f"expected {_expected(shapes)}, got {_quote(error.instance)}"
            else:
                yield from (fault for inner in closest for fault in self._explain(inner))
        elif kind == "enum":
            shapes = alternatives(_at(self.schema, path, self.defs), self.defs)
            options = [o for shape in shapes for o in shape.get("enum", ())]
            options = facts["options"] if error.instance in options else options or facts["options"]
            yield path, f"expected {_one_of(options, error.instance)}, got {_quote(error.instance)}"
        elif kind == "type":
            yield path, f"expected {' or '.join(facts['types'])}, got {_quote(error.instance)}"
        else:
            message = error.message
            yield path, message if len(message) <= 300 else f"{message[:80]}…{message[-200:]}"

    def _is_folded(self, path: Path) -> bool:
        steps = (_at(self.shown, path[:end], {}) for end in range(len(path) + 1))
        shapes = (shape for step in steps for shape in (step, *alternatives(step, {})))
        return any(FOLDED in shape.get("description", "") for shape in shapes)

    def _owner(self, path: Path) -> Path:
        """The part whose schema explains a fault: a wrong object itself, or else its parent."""
        shapes = alternatives(_at(self.schema, path, self.defs), self.defs)
        is_nested = any(shape.keys() & {"properties", "items"} for shape in shapes)
        return path if is_nested or len(path) == 1 else path[:-1]


def _as_object(given: object) -> dict[str, Any]:
    try:
        value = given
        # Twice, because some models encode the whole object as a JSON string.
        for _ in range(2):
            if isinstance(value, str):
                if len(value) > MAX_CHARACTERS:
                    raise ValueError(f"over {MAX_CHARACTERS:,} characters")
                value = parse(value) if value.strip() else None
        if value is not None and not isinstance(value, Mapping):
            raise ValueError(f"got {_quote(value)}")
        arguments: dict[str, Any] = to_jsonable_python(dict(value or {}))
        _check_values(arguments, MAX_NESTING)
    except ValueError as error:
        message = f"The arguments must be one whole JSON object ({clip(str(error), 200)})."
        raise InvalidCall([Fault("", message)]) from None
    return arguments


def _check_values(value: Any, room: int) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise ValueError(f"nested over {MAX_NESTING} deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check_values(item, room - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is not finite")
    elif isinstance(value, str):
        value.encode()  # Raises on half of an emoji.


def _at(schema: Schema, path: Path, defs: Mapping[str, Schema]) -> Schema:
    for step in path:
        kind = "array" if isinstance(step, int) else "object"
        shapes = [s for s in alternatives(schema, defs) if kind in (types_of(s) or [kind])]
        schema = item_schema(shapes, step) if isinstance(step, int) else field_schema(shapes, step)
    return schema


def _distance(errors: Sequence[Error], depth: int) -> tuple[bool, int, int]:
    """How far a value is from one branch of a union: wrong type, wrong tag, number of faults."""
    wrong_type = any(e.kind.name == "type" and len(e.instance_path) == depth for e in errors)
    tags = [e for e in errors if e.kind.name == "enum" and len(e.instance_path) == depth + 1]
    return wrong_type, sum(len(_facts(e)["options"]) == 1 for e in tags), len(errors)


def _facts(error: Error) -> dict[str, Any]:
    return dict(error.kind.as_dict())


def _expected(shapes: list[Schema]) -> str:
    if shapes and all("enum" in shape for shape in shapes):
        return _one_of([option for shape in shapes for option in shape["enum"]], None)
    return " or ".join(dict.fromkeys(k for shape in shapes for k in types_of(shape))) or "a value"


def _one_of(options: list[Any], given: object) -> str:
    spelled = list(dict.fromkeys(map(dumps, options)))
    if len(spelled) <= 40:
        return f"one of {', '.join(spelled)}"
    return f"one of {len(spelled)} values, such as {', '.join(nearest(str(given), spelled, 15))}"


def _quote(value: object) -> str:
    text = dumps(value)
    return text if len(text) <= 60 else f"{text[:60]}…"


def _spell(path: Path) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in path)
    return "".join(steps).removeprefix(".")


def _reads(reader: Callable[[str], object]) -> Callable[[str], bool]:
    def check(text: str) -> bool:
        try:
            reader(text)
        except ValueError:
            return False
        return True

    return check
