"""A process that calls one driver's functions as it is asked to, a JSON line each way.

Both sides of a comparison are timed by this file, so it needs only the standard library.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

_TRANSACTIONS = ("BEGIN", "SAVEPOINT", "RELEASE")


@dataclass(frozen=True)
class Work:
    """`run` is timed. It is given what `prepare` returned, and raises if its result is wrong."""

    run: Callable[[Any], object]
    prepare: Callable[[], Any] = lambda: None


def serve(driver: str) -> None:
    # Whatever the driver prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if "DJANGO_SETTINGS_MODULE" in os.environ:
        import_module("django").setup()
    module, offered = import_module(driver), dict[str, Work]()
    for line in sys.stdin:
        function, *arguments = json.loads(line)
        answer: object
        if function == "offer":
            offered = module.offer(*arguments)
            answer = list(offered)
        elif function == "time":
            name, times = arguments
            answer = [_time(offered[name]) for _ in range(times)]
        else:
            answer = getattr(module, function)(*arguments)
        print(json.dumps(answer), file=answers)


def _time(work: Work) -> dict[str, float]:
    prepared = work.prepare()
    with _statements() as statements:
        wall, cpu = time.perf_counter(), time.process_time()
        work.run(prepared)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    queries = sum(not each.startswith(_TRANSACTIONS) for each in statements)
    return {"cpu": cpu * 1000, "wall": wall * 1000, "queries": queries}


@contextmanager
def _statements() -> Iterator[list[str]]:
    seen: list[str] = []

    def note(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        seen.append(sql)
        return execute(sql, *rest)

    if database := sys.modules.get("django.db"):
        with database.connection.execute_wrapper(note):
            yield seen
    else:
        yield seen


if __name__ == "__main__":
    serve(sys.argv[1])
