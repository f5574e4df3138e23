"""Model requests and bytes for each turn, on this shop and on Agentica's own demo shop.

    python -m benchmarks.traffic [DATA]

The model is scripted and always chooses rightly, so this measures cost and not accuracy.
Agentica's tools are the customer operations of shopping.json, with no hints and default settings.
Its figures are those of version 0.45.1 on the same turns; counts and bytes repeat exactly.
"""

import argparse
import asyncio
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from agentcore import Agent, Done, Request, Response, Toolbox, ToolResult, from_openapi
from agentcore.evaluation import Subject
from agentcore.testing import ModelRequest, Reply, ScriptedModel, call
from benchmarks.selection import DATA
from shop.project.evaluation.throwaway import throwaway_shop

SEARCH, DETAIL = "patch_shoppings_customers_sales", "get_shoppings_customers_sales_by_id"
RESULT_BYTES = 1_034


@dataclass(frozen=True)
class Turn:
    text: str
    script: list[Any]
    peer_requests: int
    peer_bytes: int


@dataclass(frozen=True)
class Cost:
    requests: int
    bytes: int
    calls: list[str]
    """The tools that ran and succeeded."""
    all_offered: bool
    """Whether each of them was on offer when the model called it."""


def turns() -> Iterator[tuple[str, Turn]]:
    search, wrong = call(SEARCH, page=1, limit=10), call(SEARCH, page="first")

    def detail(seen: ModelRequest) -> Reply:
        return call(DETAIL, id=seen.result["data"][0]["id"])

    yield "greeting", Turn("Hello!", [], 1, 51_453)
    yield "search", Turn("Search for MacBooks.", [search], 3, 77_441)
    yield "corrected", Turn("Search for MacBooks.", [wrong, search], 4, 90_163)
    yield (
        "two steps",
        Turn(
            "Find MacBooks and show me the details of the first one.", [search, detail], 4, 84_429
        ),
    )


def customer_tools(data: Path) -> Toolbox:
    return Toolbox(
        from_openapi(
            data / "openapi" / "shopping.json",
            send=_shop,
            include=lambda operation: operation.path.startswith("/shoppings/customers"),
        )
    )


async def measure(toolbox: Toolbox, turn: Turn) -> Cost:
    with ScriptedModel(*turn.script, "Here you are.") as server:
        # The search is a PATCH, which needs approval unless a hint says otherwise.
        agent = Agent(server.model(dialect="openai"), toolbox, approve=lambda _: True)
        events = [event async for event in agent.run(turn.text)]
    assert events[-1] == Done("answered", "Here you are.")
    calls = [e.tool.name for e in events if isinstance(e, ToolResult) and e.result.ok]
    all_offered = set(calls) <= set(server.requests[0].tools)
    return Cost(len(server.requests), server.bytes, calls, all_offered)


async def _shop(request: Request) -> Response:
    sales = [
        {"id": f"00000000-0000-4000-8000-00000000000{n}", "title": f"MacBook {n}", "body": ""}
        for n in range(5)
    ]
    page = {"data": sales}
    sales[0]["body"] = "x" * (RESULT_BYTES - len(json.dumps(page, separators=(",", ":"))))
    return Response(200, {"Content-Type": "application/json"}, json.dumps(page).encode())


async def _show_this_shop(clerk: Subject) -> None:
    conversations = import_module("benchmarks.conversations")
    searches = [await conversations.measure(clerk, "", each) for each in conversations.searches()]
    sizes = [each.requests[0].size for each in searches if len(each.requests) == 1]
    print(
        f"{len(sizes)} of {len(searches)} searches took one request, "
        f"of {median(sizes):,.0f} bytes at the median and {max(sizes):,} at most.\n"
    )
    print("conversation  requests  find_tools  tool changes    bytes  turn 20  largest  repeated")
    for name, user, script in conversations.scripts():
        cost = await conversations.measure(clerk, user, script)
        sizes = [each.size for each in cost.requests]
        print(
            f"{name:12}{len(sizes):10}{cost.finds:12}{cost.tool_changes:14}{sum(sizes):9,}"
            f"{sum(each.size for each in cost.turns[19]):9,}{max(sizes):9,}{cost.repeated:10.0%}"
        )


async def _show_agenticas(toolbox: Toolbox) -> None:
    print(
        f"{'turn':10}{'requests':>9}{'bytes':>8}{'Agentica':>10}{'bytes':>8}{'ratio':>7}  offered"
    )
    for name, turn in turns():
        cost = await measure(toolbox, turn)
        print(
            f"{name:10}{cost.requests:9}{cost.bytes:8,}{turn.peer_requests:10}{turn.peer_bytes:8,}"
            f"{turn.peer_bytes / cost.bytes:7.1f}  {'yes' if cost.all_offered else 'no'}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    toolbox = customer_tools(parser.parse_args().data)
    with (
        throwaway_shop(),
        closing(import_module("shop.project.evaluation.clerk").DemoClerk()) as clerk,
    ):
        asyncio.run(_show_this_shop(clerk))
    print()
    asyncio.run(_show_agenticas(toolbox))


if __name__ == "__main__":
    main()
