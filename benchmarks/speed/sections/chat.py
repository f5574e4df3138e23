"""The chat, through the shop's own server, with the scripted model in another process."""

import asyncio
import json
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import starmap
from statistics import median, quantiles
from typing import Any

import httpx2
from websockets.asyncio.client import ClientConnection

from benchmarks.speed import chatting
from benchmarks.speed.chatting import Answer
from benchmarks.speed.processes import Worker, megabytes, new_shop
from benchmarks.speed.streamed_turn import FIRST_REPLY
from benchmarks.speed.table import Plan, Row

PATIENCE_SECONDS = 300
_CREDENTIALS = {
    "With no session": "",
    "Signed in by session": "cookie",
    "Signed in by token": "authorization",
}


@dataclass(frozen=True)
class Site:
    host: str
    cookies: list[str]
    model: Worker
    shop: Worker
    http: httpx2.Client

    def usage(self) -> Any:
        """The server's CPU so far, and its peak memory."""
        return self.http.get(f"http://{self.host}/usage/").json()


@contextmanager
def serving(customers: int, turn_seconds: float = 0, **variables: str) -> Iterator[Site]:
    with (
        new_shop(DJANGO_SETTINGS_MODULE="benchmarks.speed.ours.settings", **variables) as place,
        place.worker("ours.demo_shop") as shop,
        place.worker("model") as model,
        httpx2.Client(trust_env=False, timeout=60) as http,
    ):
        cookies = shop.ask("load", customers)
        with place.but(**model.ask("start", "products_list", turn_seconds)).server() as host:
            yield Site(host, cookies, model, shop, http)


def in_process_call(plan: Plan) -> Iterator[Row]:
    """CPU for an empty view as a tool: in-process, against the client and the server of HTTP."""
    calls = plan.size(200, 2)
    with serving(0) as site:
        for work, credential in _CREDENTIALS.items():
            site.shop.ask("offer", site.host, calls, credential)
            inside, outside = [], []
            for _ in range(plan.rounds):
                inside.append(site.shop.ask("time", "in-process", 1)[0]["cpu"])
                before = site.usage()["cpu"]
                client = site.shop.ask("time", "over HTTP", 1)[0]["cpu"]
                outside.append(client + site.usage()["cpu"] - before)
            yield Row(work, "ms", median(inside) / calls, median(outside) / calls, ratio=0.7)


def crowd(plan: Plan) -> Iterator[Row]:
    """Chats with a model that takes 8 s, in one process: 21 started over 8 s, then 300."""
    few, many, idle = plan.size(21, 2), plan.size(300, 2), plan.size(1000, 2)
    seconds = plan.size(8, 1)
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, 4096), most))

    async def arriving(sockets: list[ClientConnection], numbers: range) -> list[Answer]:
        async def ask(place: int, number: int) -> Answer:
            await asyncio.sleep(seconds * place / len(numbers))
            return await chatting.ask(sockets[number], chatting.message(number))

        return await asyncio.gather(*starmap(ask, enumerate(numbers)))

    async def talk(site: Site) -> tuple[list[Answer], list[Answer], float, int]:
        sockets = [await chatting.join(site.host, cookie) for cookie in site.cookies]
        calm = await arriving(sockets, range(few))
        before = site.usage()["cpu"]
        together = await arriving(sockets, range(few, few + many))
        cpu = site.usage()["cpu"] - before
        dropped = sum(each.close_code is not None for each in sockets)
        await asyncio.gather(*(each.close() for each in sockets))
        return calm, together, cpu, dropped

    # They all come from one address, which would otherwise get the share of two new accounts.
    limits = {"NEWCOMERS_PER_ADDRESS": few + many, "SITE_TOKENS_PER_DAY": 10**9}
    with serving(few + many + idle, seconds, CLERK_LIMITS=json.dumps(limits)) as site:
        calm, together, cpu, dropped = asyncio.run(asyncio.wait_for(talk(site), PATIENCE_SECONDS))
        memory = megabytes(site.usage()["max_rss"])
    slow = quantiles([each.seconds for each in together], n=20, method="inclusive")[-1]
    yield Row("A turn's 95th percentile, against the model's time", "s", slow, seconds, ratio=1.25)
    first_reply = seconds * FIRST_REPLY
    for answers, ratio in (calm, 0.1), (together, None):
        wait = median(each.first_card for each in answers)
        work = f"First card of {len(answers)} chats, against the model's first reply"
        yield Row(work, "ms", wait * 1000, first_reply * 1000, ratio=ratio)
    early = sum(each.first_card < first_reply for each in calm)
    yield Row(f"Of the {few}, those whose card came before that reply", "", early, few)
    yield Row("Errors", "", sum(each.errors for each in calm + together) + dropped, most=0)
    yield Row("The server's peak memory", "MB", memory, most=700)
    yield Row("The server's CPU a turn", "ms", cpu / many)


def blocking_tool(plan: Plan) -> Iterator[Row]:
    """Five chats stream, with chunks 24 ms apart, while a tool blocks for 2 s in five others."""

    async def talk(site: Site) -> list[Answer]:
        sockets = [await chatting.join(site.host, cookie) for cookie in site.cookies]
        streams = [chatting.ask(each, chatting.message(n)) for n, each in enumerate(sockets[:5])]
        streaming = asyncio.gather(*streams)
        await asyncio.sleep(1.7)  # The text runs from 1.5 s to 4 s.
        blocked = await asyncio.gather(*(chatting.ask(each, "block now") for each in sockets[5:]))
        answers = await streaming
        assert not any(each.errors for each in (*answers, *blocked))
        await asyncio.gather(*(each.close() for each in sockets))
        return answers

    with serving(10, 4) as site:
        answers = asyncio.run(asyncio.wait_for(talk(site), PATIENCE_SECONDS))
    gap = max(each.longest_gap for each in answers) * 1000
    yield Row("The longest pause in another chat's text", "ms", gap, most=200)


def long_conversation(plan: Plan) -> Iterator[Row]:
    """Turns 196 to 204 of one conversation, in turn with turns 16 to 24 of another."""
    firsts, measured = (plan.size(196, 3), plan.size(16, 1)), plan.rounds

    async def talk(site: Site) -> list[list[tuple[float, int]]]:
        sockets = [await chatting.join(site.host, cookie) for cookie in site.cookies]

        async def turn(side: int, number: int) -> tuple[float, int]:
            before = site.usage()["cpu"]
            assert not (await chatting.ask(sockets[side], chatting.message(number))).errors
            cpu = site.usage()["cpu"] - before
            return cpu, sum(each["bytes"] for each in site.model.ask("heard"))

        for side, first in enumerate(firsts):
            for number in range(1, first):
                await turn(side, number)
        costs = [[await turn(n, firsts[n] + step) for n in (0, 1)] for step in range(measured)]
        await asyncio.gather(*(each.close() for each in sockets))
        return costs

    # No person types this fast.
    with serving(2, CLERK_LIMITS=json.dumps({"USER_MESSAGES_PER_MINUTE": 6000})) as site:
        costs = asyncio.run(asyncio.wait_for(talk(site), PATIENCE_SECONDS))
    for index, (work, unit) in enumerate([("The server's CPU", "ms"), ("Bytes to the model", "")]):
        late, early = (median(pair[side][index] for pair in costs) for side in (0, 1))
        yield Row(f"{work} a turn", unit, late, early, ratio=1.2)
