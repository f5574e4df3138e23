"""Many writers at SQLite's one lock."""

import asyncio
import json
import time
from collections.abc import Iterator

import httpx2

from benchmarks.speed import chatting
from benchmarks.speed.chatting import Answer
from benchmarks.speed.sections.chat import PATIENCE_SECONDS, Site, serving
from benchmarks.speed.table import Plan, Row


def on_sqlite(plan: Plan) -> Iterator[Row]:
    """40 busy clients on SQLite: for 20 s, half chat and half check out, none with a pause."""
    each, seconds = plan.size(20, 1), plan.size(20, 1)

    async def crowd(site: Site) -> list[list[Answer]]:
        buyers = site.shop.ask("buyers", each)
        end = time.monotonic() + seconds
        clients = [_chat(site, cookie, end) for cookie in site.cookies]
        clients += [_buy(site, token, variant, end) for token, variant in buyers]
        return await asyncio.gather(*clients)

    with serving(each, CLERK_LIMITS=json.dumps({"USER_MESSAGES_PER_MINUTE": 6000})) as site:
        clients = asyncio.run(asyncio.wait_for(crowd(site), PATIENCE_SECONDS))
    errors = sum(answer.errors for answers in clients for answer in answers)
    yield Row("Errors, and answers of 503", "", errors, most=0)
    for work, group in ("Chat turns", clients[:each]), ("Purchases", clients[each:]):
        times = sorted(answer.seconds for answers in group for answer in answers)
        yield Row(f"{work}: how many", "", len(times))
        yield Row(f"{work}: the median", "s", times[len(times) // 2])
        yield Row(f"{work}: the slowest", "s", times[-1])


async def _chat(site: Site, cookie: str, end: float) -> list[Answer]:
    answers: list[Answer] = []
    async with await chatting.join(site.host, cookie) as socket:
        while not answers or time.monotonic() < end:
            answers.append(await chatting.ask(socket, chatting.message(len(answers))))
    return answers


async def _buy(site: Site, token: str, variant: int, end: float) -> list[Answer]:
    answers: list[Answer] = []
    api, headers = f"http://{site.host}/api/v1/", {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http:
        while not answers or time.monotonic() < end:
            began = time.perf_counter()
            added = await http.post(f"{api}cart/items/", json={"variant": variant, "quantity": 1})
            placed = await http.post(f"{api}orders/", json={"payment": "deposit"})
            answers.append(Answer(time.perf_counter() - began, added.is_error + placed.is_error))
    return answers
