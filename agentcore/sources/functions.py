"""Python functions and objects as tools. Type hints give the schema, and docstrings the words."""

import asyncio
import inspect
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from pydantic_core import ValidationError, to_jsonable_python

from agentcore import names
from agentcore.errors import Fault, InvalidCall, SourceError
from agentcore.jsontext import dumps
from agentcore.schemas import Schema
from agentcore.schemas.normalising import normalise
from agentcore.sources import HIDDEN, Skipped, Tools, check_overrides, hinted
from agentcore.tool import Arguments, Result, Tool

F = TypeVar("F", bound=Callable[..., Any])

_HINTS = "__agent_hints__"


def hints(**given: Any) -> Callable[[F], F]:
    """Say of a function or method what `x-agent` says of an operation: `@hints(effect="read")`."""

    def mark(function: F) -> F:
        setattr(function, _HINTS, given)
        return function

    return mark


def from_function(function: Callable[..., Any], *, name: str | None = None, **given: Any) -> Tool:
    """A tool that calls `function`, on a thread unless it is async.

    Keyword arguments are hints, such as `effect="read"`; without that, a call needs approval.
    The model is told the message of a `ValueError` or `LookupError`, and of no other error.
    """
    # Here, because together they take a tenth of a second to import.
    import docstring_parser
    import pydantic

    # What a partial has bound, such as a key or the user, is neither shown nor replaceable.
    inner, bound = (
        (function.func, function.keywords) if isinstance(function, partial) else (function, {})
    )
    name = names.tool_name(name or getattr(inner, "__name__", type(inner).__name__))
    doc = docstring_parser.parse(inspect.getdoc(inner) or "")
    try:
        annotated = inner if inspect.isroutine(inner) else type(inner).__call__
        types = typing.get_type_hints(annotated, include_extras=True)
        parameters = [
            p
            for p in inspect.signature(function).parameters.values()
            if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) and p.name not in bound
        ]
        fields: dict[str, Any] = {
            # Under numbered names, since pydantic keeps names such as `schema` and `_id` to itself.
            f"p{n}": (
                typing.Annotated[types.get(p.name, Any), pydantic.Field(alias=p.name)],
                ... if p.default is p.empty else p.default,
            )
            for n, p in enumerate(parameters)
        }
        model = pydantic.create_model(name, __config__={"extra": "forbid"}, **fields)
        schema = normalise(model.model_json_schema())
    except (NameError, TypeError, ValueError, pydantic.PydanticUserError) as error:
        reason = names.clip(str(error), 160)
        raise SourceError(f"The parameters of {name} have no JSON Schema. {reason}") from None
    schema["properties"] = dict(schema.get("properties", {}))
    for described in doc.params:
        if (
            described.description
            and (field := schema["properties"].get(described.arg_name)) is not None
        ):
            schema["properties"][described.arg_name] = {
                "description": described.description,
                **field,
            }

    async def run(arguments: Arguments, *_: object) -> Result:
        try:
            values = model.model_validate_json(dumps(arguments))
        except ValidationError as error:
            faults = [Fault(".".join(map(str, e["loc"])), e["msg"]) for e in error.errors()]
            raise InvalidCall(faults) from None
        pairs = [(p, getattr(values, f"p{n}")) for n, p in enumerate(parameters)]
        positional = [value for p, value in pairs if p.kind is p.POSITIONAL_ONLY]
        named = {p.name: value for p, value in pairs if p.kind is not p.POSITIONAL_ONLY}
        return await _call(partial(function, *positional, **named))

    @cache
    def returns() -> Schema | None:
        try:
            found = pydantic.TypeAdapter(types["return"]).json_schema(mode="serialization")
        except (KeyError, pydantic.PydanticUserError):
            return None
        return normalise(found, reading=True)

    text = f"{doc.short_description or ''} {doc.long_description or ''}"
    described_as: dict[str, Any] = {
        "description": names.clip(text, names.MAX_DESCRIPTION) or names.title(name),
        "title": names.title(name),
        **hinted({**getattr(inner, _HINTS, {}), **given}),
    }
    return Tool(
        name=name, run=run, load_schema=lambda: schema, load_returns=returns, **described_as
    )


def from_object(
    instance: object,
    *,
    group: str | None = None,
    prefix: str = "",
    reads: Iterable[str] = (),
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
) -> Tools:
    """A tool for each public method of an object, or each public function that a module defines.

    `reads` names those that need no approval; `@hints` and `overrides` can say more.
    """
    tools, reads = Tools(), set(reads)
    check_overrides([*reads, *(overrides or ())], dir(instance))
    is_module = inspect.ismodule(instance)
    group = group or (instance.__name__ if inspect.ismodule(instance) else type(instance).__name__)
    # Statically, so that no property runs.
    for name, member in inspect.getmembers_static(instance):
        is_function = inspect.isfunction(member) or isinstance(member, staticmethod | classmethod)
        if name.startswith("_") or not is_function:
            continue
        if is_module and member.__module__ != vars(instance)["__name__"]:
            continue
        function = getattr(instance, name)
        given = {"group": group, **getattr(function, _HINTS, {}), **(overrides or {}).get(name, {})}
        if name in reads:
            given["effect"] = "read"
        if given.get("preview"):
            given["preview"] = prefix + given["preview"]
        try:
            if given.get("effect") == HIDDEN:
                raise SourceError("It is hidden.")
            tools.append(from_function(function, name=prefix + name, **given))
        except SourceError as error:
            tools.skipped.append(Skipped(name, str(error)))
    return tools


async def _call(call: partial[Any]) -> Result:
    try:
        value = call() if inspect.iscoroutinefunction(call) else await asyncio.to_thread(call)
        value = await value if inspect.isawaitable(value) else value
    except (ValueError, LookupError) as error:
        return Result(ok=False, data=f"{type(error).__name__}: {error}")
    if isinstance(value, Result):
        return value
    return Result(
        True, to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="strings", fallback=str)
    )
