"""The whole shop under a mix of visits: beside Oscar, beside the chat, and in two processes."""

import asyncio
import json
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from itertools import count
from statistics import median

import psutil

from benchmarks.speed import chatting, made_up_catalogue, postgres, redis, stocked
from benchmarks.speed.chatting import Answer
from benchmarks.speed.processes import MANAGE, Place, Server
from benchmarks.speed.table import Plan, Row
from benchmarks.speed.visits import AtOscar, AtShopclerk, Guest, Mix, Tally, lasting

CLIENTS = 8
_messages = count()


@dataclass(frozen=True)
class Load:
    tally: Tally
    #: Milliseconds of CPU for each visit.
    server: float
    clients: float
    machine: float

    @property
    def cores(self) -> float:
        """How many were busy."""
        return self.machine / 1000 * self.tally.rate


def beside_oscar(plan: Plan) -> Iterator[Row]:
    """8 clients visit 10,000 products with no pause: one process, against Oscar's in gunicorn."""
    products = _products(plan)
    with (
        plan.peers(DJANGO_SETTINGS_MODULE="benchmarks.speed.peers.oscar_settings") as oscar,
        postgres.databases("oscar") as (url,),
        ExitStack() as stack,
    ):
        with ThreadPoolExecutor() as builder:
            # Its search index takes longest, and serves for both of its databases.
            indexed = builder.submit(_stock_oscar, oscar, products, index=True)
            ours = stack.enter_context(stocked.on_sqlite(products)), stocked.on_postgres(products)
            theirs = oscar, _stock_oscar(oscar.but(DATABASE_URL=url), products, index=False)
            indexed.result()
        for database, shop, peer in zip(("SQLite", "PostgreSQL"), ours, theirs, strict=True):
            us, us_direct = _with_and_without_lists(plan, AtShopclerk, _serve(shop))
            them, them_direct = _with_and_without_lists(plan, AtOscar, _gunicorn(peer))
            yield Row(f"{database}: visits a second", "", us.tally.rate, them.tally.rate, least=5)
            slow = us.tally.slow_page, them.tally.slow_page
            yield Row("  A page's 95th percentile", "ms", *slow, most=500)
            yield Row("  The server's CPU a visit", "ms", us.server, them.server)
            rates = us_direct.tally.rate, them_direct.tally.rate
            yield Row("  Visits a second, with no list or search", "", *rates)
            yield _errors(*(each.tally for each in (us, us_direct, them, them_direct)))


def beside_the_chat(plan: Plan) -> Iterator[Row]:
    """10 clients chat while 30 visit and an import runs, on SQLite, against the 10 alone."""
    products, seconds = _products(plan), plan.size(15, 1)
    # No person types this fast.
    limits = json.dumps({"USER_MESSAGES_PER_MINUTE": 6000})
    with (
        stocked.on_sqlite(products) as place,
        place.worker("ours.plain_shop") as shop,
        place.worker("model") as model,
        place.but(CLERK_LIMITS=limits, **model.ask("start", "products_list")).server() as host,
        ThreadPoolExecutor() as beside,
    ):
        made_up_catalogue.write(place.folder / "more.csv", plan.size(30_000, 2000))
        cookies, mix = shop.ask("cookies", plan.size(10, 1)), Mix(AtShopclerk, host, products)
        mix.run(1, lasting(0))
        _chat(host, cookies, lasting(0))
        alone = _chat(host, cookies, lasting(seconds / 3))
        with place.running(MANAGE, "import_products", "more.csv") as importer:
            # It checks the whole file before it writes.
            while (before := shop.ask("size")) == products and importer.poll() is None:
                time.sleep(0.1)
            in_time = lasting(seconds)

            def goes_on() -> bool:
                return in_time() and importer.poll() is None

            visiting = beside.submit(mix.run, plan.size(30, 2), goes_on)
            busy, tally = _chat(host, cookies, goes_on), visiting.result()
            imported, has_failed = shop.ask("size") - before, bool(importer.poll())
    turns = [[each.seconds for each in answers] for answers in (busy, alone)]
    yield Row("A turn's median", "s", median(turns[0]), median(turns[1]), ratio=3)
    yield Row("The slowest turn", "s", max(turns[0]), max(turns[1]))
    yield Row("Visits a second", "", tally.rate)
    yield Row("A page's 95th percentile", "ms", tally.slow_page)
    yield Row("Products imported a second", "", imported / tally.seconds)
    yield _errors(tally, more=has_failed + sum(each.errors for each in (*alone, *busy)))


def two_processes(plan: Plan) -> Iterator[Row]:
    """16 clients visit two processes on PostgreSQL, with Redis and Celery, against one."""
    with redis.server() as url:
        shop = stocked.on_postgres(_products(plan)).but(REDIS_URL=url)
        with shop.running(MANAGE, "worker"), shop.running(MANAGE, "beat"):
            loads = []
            for processes in "21":
                with _serve(shop.but(WEB_CONCURRENCY=processes)) as server:
                    mix = Mix(AtShopclerk, server.host, _products(plan))
                    _measure(server, mix, plan.size(4, 0), 2 * CLIENTS)
                    loads.append(_measure(server, mix, plan.size(10, 0), 2 * CLIENTS))
    two, one = loads
    yield Row("Visits a second", "", two.tally.rate, one.tally.rate)
    room = (psutil.cpu_count() or 1) * 1000 / one.machine
    yield Row("  Against what the cores have room for", "", two.tally.rate, room, least=0.85)
    yield Row("A page's 95th percentile", "ms", two.tally.slow_page, one.tally.slow_page)
    yield Row("Cores that were busy", "", two.cores, one.cores)
    yield Row("CPU a visit: the server", "ms", two.server, one.server)
    yield Row("  The clients", "ms", two.clients, one.clients)
    rest = (each.machine - each.server - each.clients for each in loads)
    yield Row("  PostgreSQL, Redis, Celery and all else", "ms", next(rest), next(rest))
    yield _errors(two.tally, one.tally)


def _products(plan: Plan) -> int:
    return plan.size(10_000, 60)


def _stock_oscar(place: Place, products: int, *, index: bool) -> Place:
    with place.worker("peers.oscar_shop") as worker:
        worker.ask("stock", products, index)
    return place


def _serve(shop: Place) -> AbstractContextManager[Server]:
    return shop.listening(MANAGE, "serve")


def _gunicorn(oscar: Place) -> AbstractContextManager[Server]:
    options = "--bind=127.0.0.1:{port}", "--log-level=warning", "--no-control-socket"
    return oscar.listening("-m", "gunicorn", *options, "django.core.wsgi:get_wsgi_application()")


def _with_and_without_lists(
    plan: Plan, guest: type[Guest], serving: AbstractContextManager[Server]
) -> tuple[Load, Load]:
    with serving as server:
        mix = Mix(guest, server.host, _products(plan))
        mix.run(1, lasting(0))
        whole = _measure(server, mix, plan.size(8, 0))
        return whole, _measure(server, replace(mix, lists=False), plan.size(4, 0))


def _measure(server: Server, mix: Mix, seconds: float, clients: int = CLIENTS) -> Load:
    def spent() -> tuple[float, float, float]:
        machine = psutil.cpu_times()
        busy = machine.user + machine.nice + machine.system + getattr(machine, "softirq", 0)
        return server.cpu(), time.process_time(), busy

    before = spent()
    tally = mix.run(clients, lasting(seconds))
    pairs = zip(spent(), before, strict=True)
    return Load(tally, *((now - then) * 1000 / tally.visits for now, then in pairs))


def _chat(host: str, cookies: list[str], goes_on: Callable[[], bool]) -> list[Answer]:
    async def talk(cookie: str) -> list[Answer]:
        answers: list[Answer] = []
        async with await chatting.join(host, cookie) as socket:
            while not answers or goes_on():
                answers.append(await chatting.ask(socket, chatting.message(next(_messages))))
        return answers

    async def all_talk() -> list[list[Answer]]:
        return await asyncio.wait_for(asyncio.gather(*map(talk, cookies)), 300)

    return [answer for answers in asyncio.run(all_talk()) for answer in answers]


def _errors(*tallies: Tally, more: int = 0) -> Row:
    errors = [error for each in tallies for error in each.errors]
    for error in errors[:3]:
        print(error, file=sys.stderr)
    return Row("Errors", "", len(errors) + more, most=0)
