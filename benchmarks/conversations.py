"""What whole conversations with the demo shop's clerk cost. Import it inside `throwaway_shop`.

The scripted model makes each listed call, unless that tool has been read ahead in this turn. If
the tool is not on offer it first asks `find_tools`, as a real one would have to.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import yaml
from rapidfuzz.distance import Prefix

from agentcore import dumps
from agentcore.evaluation import Case, Setup, Subject, Turn
from agentcore.testing import ModelRequest, Reply, ScriptedModel, call

ANSWER = "Here is what I found. Tell me if you would like anything else, and I will see to it."
SEARCHES = (
    "do you have any mugs?",
    "I need a waterproof jacket",
    "show me wool jumpers",
    "looking for a gift for my dad",
    "running shoes",
    "something to carry a laptop in",
    "any hats under $30?",
    "what lamps do you sell",
    "camping gear",
    "I want a blue shirt",
)

Script = list[list[Any]]
"""For each turn, its message and then its calls, each as `{tool: arguments}`."""


@dataclass
class Traffic:
    turns: list[list[ModelRequest]] = field(default_factory=list)
    finds: int = 0
    """The requests that were spent on `find_tools`."""

    @property
    def requests(self) -> list[ModelRequest]:
        return [request for turn in self.turns for request in turn]

    @property
    def tool_changes(self) -> int:
        return sum(a.functions != b.functions for a, b in pairwise(self.requests))

    @property
    def repeated(self) -> float:
        """The share of all bytes that repeat the start of the request before."""
        texts = [dumps([each.functions, each.messages]) for each in self.requests]
        return sum(Prefix.similarity(a, b) for a, b in pairwise(texts)) / sum(map(len, texts))


def scripts() -> Iterator[tuple[str, str, Script]]:
    listed = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    return ((name, each["user"], each["turns"]) for name, each in listed.items())


def searches() -> Iterator[Script]:
    return ([[words, {"products_list": {"q": words}}]] for words in SEARCHES)


async def measure(clerk: Subject, user: str, script: Script) -> Traffic:
    traffic = Traffic()
    left: list[tuple[str, dict[str, Any]]] = []

    def reply(seen: ModelRequest) -> Reply | str:
        traffic.turns[-1].append(seen)
        made = _called(seen)
        left[:] = [each for each in left if each[0] not in made]
        if not left:
            return ANSWER
        name, arguments = left[0]
        if name in seen.tools or "find_tools" in made:
            return call(name, arguments)
        traffic.finds += 1
        return call("find_tools", query=clerk.toolbox[name].title)

    with ScriptedModel(always=reply) as server:
        case = Case(user=user, turns=(Turn(prompt="-"),))
        async with clerk.open(case, Setup(server.model(dialect="openai"))) as session:
            for words, *calls in script:
                traffic.turns.append([])
                left[:] = [pair for each in calls for pair in each.items()]
                await session.say(words, lambda _event: None)
    return traffic


def _called(seen: ModelRequest) -> set[str]:
    turn = takewhile(lambda message: message["role"] != "user", reversed(seen.messages))
    return {each["function"]["name"] for m in turn for each in m.get("tool_calls", ())}
