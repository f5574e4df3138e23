"""An answer of a given type. The model hands it in as the arguments of one more tool."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pydantic

from agentcore.errors import Fault, InvalidCall, SourceError
from agentcore.jsontext import dumps
from agentcore.names import clip
from agentcore.repair import parse
from agentcore.schemas.normalising import normalise
from agentcore.tool import Arguments, Effect, Result, Tool

NAME = "final_answer"
DESCRIPTION = "Give your answer with this, not in words. Call it alone, once you have all you need."


async def _taken(*_: object) -> Result:
    return Result(ok=True, data="Valid. It counts only if it was the one call in its reply.")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class OutputTool(Tool):
    """The type's own validators are part of its check, so the loop sends their faults back."""

    adapter: pydantic.TypeAdapter[Any]
    is_wrapped: bool
    """Arguments are an object, so any other type stands under `value`."""

    def check(self, arguments: object) -> Arguments:
        self.value_of(checked := super().check(arguments))
        return checked

    def value_of(self, arguments: Arguments) -> Any:
        try:
            value = self.adapter.validate_json(dumps(arguments))
        except pydantic.ValidationError as error:
            faults = [Fault(".".join(map(str, e["loc"])), e["msg"]) for e in error.errors()]
            raise InvalidCall(faults) from None
        return value.value if self.is_wrapped else value

    def written_in(self, words: str) -> Arguments:
        """Small models write the JSON in place of the call. Raises `InvalidCall` for all else."""
        with suppress(ValueError):
            value = parse(words)
            is_bare = self.is_wrapped and not (isinstance(value, dict) and "value" in value)
            return self.check({"value": value} if is_bare else value)
        raise InvalidCall([Fault("", "The answer was given in words.")])


@lru_cache(maxsize=256)
def output_tool(kind: Any) -> OutputTool:
    try:
        adapter = pydantic.TypeAdapter(kind)
        schema = normalise(adapter.json_schema())
        if is_wrapped := not schema.get("properties"):
            adapter = pydantic.TypeAdapter(pydantic.create_model("Answer", value=(kind, ...)))
            schema = normalise(adapter.json_schema())
    except pydantic.PydanticUserError as error:
        raise SourceError(f"{kind!r} has no JSON Schema. {clip(str(error), 160)}") from None
    return OutputTool(
        name=NAME,
        description=DESCRIPTION,
        run=_taken,
        load_schema=lambda: schema,
        effect=Effect.READ,
        pinned=True,
        adapter=adapter,
        is_wrapped=is_wrapped,
    )
