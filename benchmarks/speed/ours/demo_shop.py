"""The demo's catalogue, its visitors, and our sides of the `call` section."""

import asyncio

from django.db import transaction

from agentcore import Tool
from agentcore.drf import Caller, Site, sender
from agentcore.http import Sender
from agentcore.openapi.credentials import Credentials
from agentcore.openapi.sending import HttpSender
from benchmarks.speed.ours import people
from benchmarks.speed.worker import Work
from chat.core import runtime
from shop.accounts import tokens
from shop.core import database
from shop.demo import catalogue


def load(customers: int) -> list[str]:
    """Gives the Cookie header of each customer."""
    database.prepare()
    catalogue.load()
    with transaction.atomic():
        return [people.cookie(people.account(deposit=0)) for _ in range(customers)]


def token() -> str:
    return tokens.issue(people.account(), "Benchmark")


def offer(host: str, calls: int, credential: str) -> dict[str, Work]:
    """`credential` names the header that signs the caller in, if one does."""
    loop, user = asyncio.Runner(), people.account()
    every = {"cookie": people.cookie(user), "authorization": f"Bearer {tokens.issue(user, 'Call')}"}
    headers = {credential: every[credential]} if credential else {}
    (tool,) = Site.build(paths=["/api/v1/empty/"]).toolbox
    sent = [(name.encode(), value.encode()) for name, value in {"host": host, **headers}.items()]
    caller = Caller.from_scope({"headers": sent})
    caller.identity = f"user:{user.pk}" if credential else ""
    in_process = sender(caller, runtime.calls())
    over_http = HttpSender(f"http://{host}", Credentials(headers, {}), timeout=30)
    return {
        "in-process": Work(lambda _: loop.run(_repeat(tool, in_process, calls))),
        "over HTTP": Work(lambda _: loop.run(_repeat(tool, over_http, calls))),
    }


async def _repeat(tool: Tool, send: Sender, calls: int) -> None:
    for _ in range(calls):
        assert (await tool.call(send=send)).ok
