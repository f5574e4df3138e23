"""What the server does for the model: the reads that the router is sure of, and likely tools."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from agentcore import Arguments, InvalidCall, Lead, Route, Scene, Shown, Talk, Tool, ToolResult
from chat.turns import routing
from chat.turns.turn import Turn

LIKELY = 0.15
"""The router's probability from which a tool is always offered."""
ONE_WISH = 120
"""A longer message may ask for more than the router is sure of."""


def lead(turn: Turn, text: str, route: Route, scene: Scene) -> Lead:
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

    likely = [tool for tool, chance in route.ranked if chance >= LIKELY]
    if goal:
        likely = [] if read and route.is_sure_read else [goal, *likely]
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
    step = (route.tool, route.arguments) if route.tool and route.is_sure_read else route.lookup
    # A list that is on screen leaves the choice of a row to the person.
    newest = [(shown.tool, shown.arguments) for shown in scene.shown[:1]]
    if step and step is route.lookup and (step[0].name, step[1]) in newest:
        return None
    if step and step[0].name in turn.tools:
        with suppress(InvalidCall):
            return step[0], step[0].check(step[1])
    return None
