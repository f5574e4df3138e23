"""What has no peer: starting, commands, MCP and the chat's buttons."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from websockets.asyncio.client import ClientConnection

from benchmarks.speed import chatting
from benchmarks.speed.processes import new_shop
from benchmarks.speed.sections.chat import Site, serving
from benchmarks.speed.table import Plan, Row

_SEARCH = {"q": "shirt"}


def starting(plan: Plan) -> Iterator[Row]:
    """From the command to its end, or to the server's first answer, on the demo shop."""
    with new_shop() as shop:
        for work in ("`demo`, on a new shop", "`demo`, again"):
            began = time.perf_counter()
            with shop.server("demo"):
                seconds = time.perf_counter() - began
            yield Row(work, "s", seconds)
        for command in (["--help"], ["token", "shopper@example.com"], ["audit"]):
            yield Row(f"`{command[0]}`", "s", shop.command(*command).seconds)


def chat_and_mcp(plan: Plan) -> Iterator[Row]:
    """Time on the clock for one person, with a model that answers at once."""
    with serving(1) as site, asyncio.Runner() as loop:
        socket = loop.run(chatting.join(site.host, site.cookies[0]))
        mcp = partial(_over_mcp, site, site.shop.ask("token"))
        works: dict[str, Callable[[int], object]] = {
            "Chat: open it": lambda _: loop.run(_open_and_close(site)),
            "Chat: a button that searches, and its card": lambda _: loop.run(_press(socket)),
            "Chat: a turn with a search": lambda n: loop.run(_turn(socket, n)),
            "MCP: list the tools": lambda _: mcp("tools/list"),
            "MCP: a search": lambda _: mcp("tools/call", name="products_list", arguments=_SEARCH),
        }
        for work, run in works.items():
            yield Row(work, "ms", median(_clock(run, n) for n in range(2 * plan.rounds)))
        loop.run(socket.close())


def _clock(run: Callable[[int], object], number: int) -> float:
    began = time.perf_counter()
    run(number)
    return (time.perf_counter() - began) * 1000


async def _open_and_close(site: Site) -> None:
    await (await chatting.join(site.host, site.cookies[0])).close()


async def _turn(socket: ClientConnection, number: int) -> None:
    assert not (await chatting.ask(socket, chatting.message(number))).errors


async def _press(socket: ClientConnection) -> None:
    await socket.send(json.dumps({"type": "call", "tool": "products_list", "arguments": _SEARCH}))
    while (frame := json.loads(await socket.recv()))["type"] != "done":
        assert frame["type"] != "error" and frame.get("ok", True), frame


def _over_mcp(site: Site, token: str, method: str, **params: object) -> None:
    answer = site.http.post(
        f"http://{site.host}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
        headers={"Authorization": f"Bearer {token}", "Accept": "application/json"},
    )
    assert not answer.json()["result"].get("isError")
