"""What is compared: a model with its price, and a set of instructions."""

import math
import os
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from typing import Any

from agentcore.errors import ModelError, NoModel
from agentcore.events import Replied, Usage
from agentcore.history import AssistantMessage
from agentcore.models.environment import Environment
from agentcore.models.model import Model

SPEC = "NAME[,url=ADDRESS][,key=VARIABLE][,price=IN/OUT[/CACHED]]"


@dataclass(frozen=True, slots=True)
class Price:
    """For a million tokens, in any one currency."""

    input: float
    output: float
    cached: float | None = None

    def of(self, usage: Usage) -> float:
        cached = usage.cached_tokens * (self.input if self.cached is None else self.cached)
        fresh = usage.uncached_tokens * self.input
        return (fresh + cached + usage.output_tokens * self.output) / 1e6


@dataclass(frozen=True, eq=False)
class Setup:
    model: Model
    instructions: str | None = None
    """None leaves the subject its own."""
    price: Price | None = None
    label: str = ""

    @property
    def name(self) -> str:
        return self.label or self.model.name


class Silent(Model):
    """Says nothing and contacts nobody, so that a turn ends once its tools have been offered."""

    def __init__(self) -> None:
        self.name, self.context, self.max_output_tokens = "selection only", None, 0

    def __repr__(self) -> str:
        return "<Silent>"

    async def stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[Replied]:
        yield Replied(AssistantMessage(role="assistant", text=""), Usage(), 0, 0)


class Absent(Model):
    """Stands for no model at all. A subject that has a guided mode answers with that."""

    def __init__(self) -> None:
        self.name, self.context, self.max_output_tokens = "guided mode", None, 0

    def __repr__(self) -> str:
        return "<Absent>"

    def stream(self, *args: Any, **kwargs: Any) -> AsyncGenerator[Replied]:
        raise NoModel("This subject cannot answer without a model.")


def parse_model(
    spec: str = "", environ: Mapping[str, str] = os.environ, *, timeout: float | None = None
) -> tuple[Model, Price | None]:
    """The model that a `SPEC` names. What it leaves out comes from the environment.

    It has no fallback, whose answers would be scored as its own.
    """
    parts = [part.strip() for part in spec.split(",")]
    name = "" if "=" in parts[0] else parts.pop(0)
    given = {key: value for key, _, value in (part.partition("=") for part in parts)}
    if given.keys() - {"url", "key", "price"} or not all(given.values()):
        raise ModelError(f"Write a model as {SPEC}.")
    settings = dict(environ, AGENT_FALLBACK_MODEL="")
    if name:
        settings["AGENT_MODEL"] = name
    if "url" in given:
        # Another server gets nothing that was meant for the first, least of all its key.
        settings = {"AGENT_MODEL": settings.get("AGENT_MODEL", ""), "OPENAI_BASE_URL": given["url"]}
    if "key" in given:
        if not environ.get(given["key"]):
            raise ModelError("After key= comes the name of a variable that is set, not the key.")
        settings[Environment(settings).provider.key] = environ[given["key"]]
    options = {"timeout": timeout} if timeout else {}
    return Model.from_env(settings, **options), _price(given["price"]) if "price" in given else None


def _price(text: str) -> Price:
    try:
        figures = [float(figure) for figure in text.split("/")]
        if all(0 <= figure < math.inf for figure in figures):
            return Price(*figures)
    except (ValueError, TypeError):
        pass
    raise ModelError("Write a price for a million tokens as IN/OUT or IN/OUT/CACHED: price=0.4/1.6")
