"""When one of the site's searches answers a message better than the router's tool does.

The router knows how tasks are asked for, and nothing of what the site holds. Only a search can
tell that it has mugs, or a paragraph on gift wrap.
"""

import asyncio
from dataclasses import dataclass
from typing import Self

from agentcore import Effect, Result, Route, Shown, Step, Tool
from chat.display import shapes
from chat.turns import routing
from chat.turns.turn import Turn

KEYWORDS = 4
"""So few words are typed as into a search box."""
BEYOND_DOUBT = 0.95
"""Below this confidence, a request for a task may be the name of something: "Order Book"."""
ON_SPEC = {"Sec-Purpose": "prefetch"}
"""Tells the site, as a browser would, that nobody has asked for this read."""


@dataclass(frozen=True)
class Read:
    """A read that has been made, and not shown yet."""

    step: Step
    result: Result

    @classmethod
    async def make(cls, turn: Turn, step: Step, *, on_spec: bool = False) -> Self:
        """A filter that was taken from the words is dropped if the API refuses it."""
        tool, given = step
        result = await turn.run(tool, given, ON_SPEC if on_spec else None)
        kept = {*tool.schema.get("required", ()), tool.text}
        if result.status == 400 and not given.keys() <= kept:
            plain = Step(tool, {k: v for k, v in given.items() if k in kept})
            return await cls.make(turn, plain, on_spec=on_spec)
        return cls(step, result)

    @property
    def rows(self) -> list[object] | None:
        return shapes.rows(self.result.data) if self.result.ok else None

    @property
    def is_one_record(self) -> bool:
        return self.result.ok and self.rows is None

    @property
    def unseen(self) -> Shown:
        return Shown(self.step.tool.name, self.step.arguments, self.result.data, is_visible=False)

    async def show(self, turn: Turn) -> None:
        await turn.announce(*self.step)
        await turn.history.record(*self.step, self.result)
        await turn.show_result(*self.step, self.result)


def is_search(tool: Tool) -> bool:
    """A read that needs nothing but the person's own words."""
    needs = set(tool.schema.get("required", ()))
    return tool.effect is Effect.READ and bool(tool.text) and needs <= {tool.text}


def is_task(route: Route) -> bool:
    """Whether it is to something other than a search, and sure enough for what that does."""
    if route.tool is None or is_search(route.tool):
        return False
    return route.is_sure or route.tool.effect is Effect.READ


async def better_than(route: Route, turn: Turn, text: str) -> Read | None:
    searches = [tool for tool in turn.tools.listed if is_search(tool)]
    searches.sort(key=lambda tool: (tool is not route.tool, not tool.pinned))
    if is_task(route):
        return await _naming(route, turn, text, searches)
    router, empty = routing.router(turn), None
    for search in searches:
        given = (route if search is route.tool else router.fill(search, text)).arguments
        is_typed_there = search.pinned and _is_as_if_typed_there(route, search, text)
        is_meant = is_typed_there or search is route.tool
        read = await Read.make(turn, Step(search, given), on_spec=not is_meant)
        if is_typed_there:
            if read.rows:
                return read
            empty = read
            continue
        asked = search if search is route.tool and not search.pinned else None
        if not read.rows:
            continue
        if await asyncio.to_thread(router.is_about, text, read.rows, asked):
            return read
    if not empty and route.tool in searches and route.lookup:
        return await Read.make(turn, route.lookup)
    return empty


def _is_as_if_typed_there(route: Route, search: Tool, text: str) -> bool:
    """Then its result is the answer, even if that is a near miss or nothing."""
    words = len(text.split())
    if route.tool is search:
        return route.is_sure or words <= KEYWORDS or search.text not in route.arguments
    return words <= KEYWORDS // 2 and not (route.tool and is_search(route.tool))


async def _naming(route: Route, turn: Turn, text: str, searches: list[Tool]) -> Read | None:
    """A result that is called by the whole text, or has the words that the task cannot take."""
    tool, router = route.tool, routing.router(turn)
    assert tool
    for search in searches:
        by_name = search.name != tool.hints.get("see_also")
        if by_name:
            words = text if search.pinned and route.confidence < BEYOND_DOUBT else ""
        else:
            words = "" if route.arguments.keys() - {tool.text} else router.names(tool, text)
        if words:
            step = Step(search, router.fill(search, text).arguments)
            read = await Read.make(turn, step, on_spec=True)
            if read.rows and router.mentions(read.rows[0], words, by_name=by_name):
                return read
    return None
