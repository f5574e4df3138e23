"""What the server does for the model: the reads that the router is sure of, and likely tools."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from agentcore import (
    Arguments,
    InvalidCall,
    Lead,
    Route,
    Scene,
    Shown,
    Step,
    Talk,
    Tool,
    ToolResult,
)
from chat.turns import routing
from chat.turns.turn import Turn

LIKELY = 0.15
"""The router's probability from which a tool is always offered."""
FRESH = 3
ONE_WISH = 120
"""A longer message may ask for more than the router is sure of."""
STREET = re.compile(
    r"\b\d+[a-z]?,?( +[\w'’.-]+){1,3} +(avenue|ave|boulevard|blvd|close|court|crescent|drive"
    r"|gardens|lane|place|rd|road|square|st|street|terrace|walk|way)\b",
    re.IGNORECASE,
)
"""Streets are named after things that shops sell, so the router takes an address for a search."""


def lead(turn: Turn, text: str, route: Route, scene: Scene) -> Lead:
    if len(text) > ONE_WISH or STREET.search(text):
        route = _without_searches(route)
    goal = route.tool if route.tool and route.tool.name in turn.tools else None
    read = _next_read(turn, route, scene) if goal else None

    async def then(done: ToolResult) -> tuple[Tool, Arguments] | None:
        """A look-up may have given the id that was missing."""
        nonlocal scene
        if goal is None or done.tool.name == goal.name:
            return None
        scene = scene.showing(Shown(done.tool.name, done.arguments, done.result.data))
        filled = await asyncio.to_thread(routing.router(turn).fill, goal, text, scene)
        return _next_read(turn, replace(filled, confidence=route.confidence), scene)

    likely = [tool for tool, chance in route.ranked if chance >= LIKELY and tool is not goal]
    if goal and not (read and route.is_sure_read):
        likely.insert(0, goal)
    # A yes is about whatever the model has just asked, which the router does not read.
    is_whole = goal is not None or route.talk not in (None, Talk.YES)
    for_guests = {tool.name for tool in turn.tools if tool.hints.get("guests_only")}
    return Lead(
        read=read,
        then=then,
        likely=[tool.name for tool in likely if tool.name in turn.tools],
        chances={tool.name: chance for tool, chance in route.ranked},
        is_sure=route.is_sure and is_whole and len(text) <= ONE_WISH,
        unlikely=for_guests if turn.session.visitor.user else frozenset(),
    )


def _next_read(turn: Turn, route: Route, scene: Scene) -> tuple[Tool, Arguments] | None:
    """The route's own read if it is sure, or else the look-up that it waits for."""
    # The model has what was looked up a moment ago.
    fresh = [(shown.tool, shown.arguments) for shown in scene.shown[:FRESH] if shown.is_visible]
    step = route.lookup
    if route.tool and route.is_sure_read:
        step = Step(route.tool, route.arguments)
    elif step and (step.tool.name, step.arguments) in fresh:
        return None
    if step and step.tool.name in turn.tools:
        with suppress(InvalidCall):
            return step.tool, step.tool.check(step.arguments)
    return None


def _without_searches(route: Route) -> Route:
    """For a message that names things by the way, and makes a poor query. The model can search."""
    ranked = [(tool, chance) for tool, chance in route.ranked if not (tool.text and tool.pinned)]
    if route.tool and route.tool.text and route.tool.pinned:
        return Route(ranked=ranked)
    is_search = route.lookup and route.lookup.tool.text
    return replace(route, ranked=ranked, lookup=None if is_search else route.lookup)
